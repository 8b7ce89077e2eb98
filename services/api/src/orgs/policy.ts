import { Ceilings, Policy, RetentionPreview, RetentionQuery } from "@paddock/contract";
import { route } from "../route.ts";

export const policyRoutes = [
  route({
    id: "getPolicy",
    method: "get",
    path: "/v1/orgs/{orgId}/policy",
    summary: "Get the organization's rules",
    access: "viewer",
    reply: Policy,
    handle: ({ ops, params }) => ops.policy.get(params.orgId),
  }),
  route({
    id: "changePolicy",
    method: "patch",
    path: "/v1/orgs/{orgId}/policy",
    summary: "Set rules, or remove them with null",
    access: "admin",
    body: Policy,
    reply: Policy,
    handle: ({ ops, params, body }) => ops.policy.change(params.orgId, body),
  }),
  route({
    id: "previewRetention",
    method: "get",
    path: "/v1/orgs/{orgId}/retention",
    summary: "Tell what is older than the rules allow, and so would be deleted",
    access: "admin",
    query: RetentionQuery,
    reply: RetentionPreview,
    handle: ({ ops, params, query }) => ops.previewRetention(params.orgId, query),
  }),
  route({
    id: "getCeilings",
    method: "get",
    path: "/v1/ceilings",
    summary: "Get the operator's rules",
    access: "anyone",
    reply: Ceilings,
    handle: ({ ops }) => ops.policy.ceilings(),
  }),
  route({
    id: "changeCeilings",
    method: "patch",
    path: "/v1/ceilings",
    summary: "Set rules for every organization, or remove them with null",
    access: "operator",
    body: Ceilings,
    reply: Ceilings,
    handle: ({ ops, body }) => ops.policy.changeCeilings(body),
  }),
];
