import { AuditEntry, Event, NumberedPageQuery, PageOf } from "@paddock/contract";
import { route } from "../route.ts";

export const logRoutes = [
  route({
    id: "listAudit",
    method: "get",
    path: "/v1/orgs/{orgId}/audit",
    summary: "List the audit log, newest first",
    access: "admin",
    query: NumberedPageQuery,
    reply: PageOf(AuditEntry),
    handle: ({ ops, params, query }) => ops.orgs.audit(params.orgId, query),
  }),
  route({
    id: "listEvents",
    method: "get",
    path: "/v1/orgs/{orgId}/events",
    summary: "List recent events, newest first",
    access: "viewer",
    query: NumberedPageQuery,
    reply: PageOf(Event),
    handle: ({ ops, params, query }) => ops.orgs.events(params.orgId, query),
  }),
  route({
    id: "listInstallationAudit",
    method: "get",
    path: "/v1/operator/audit",
    summary: "List changes to providers and prices, and sign-ins",
    access: "operator",
    query: NumberedPageQuery,
    reply: PageOf(AuditEntry),
    handle: ({ ops, query }) => ops.orgs.installationAudit(query),
  }),
  route({
    id: "listInstallationEvents",
    method: "get",
    path: "/v1/operator/events",
    summary: "List overruns and uses of a fallback price",
    access: "operator",
    query: NumberedPageQuery,
    reply: PageOf(Event),
    handle: ({ ops, query }) => ops.orgs.installationEvents(query),
  }),
];
