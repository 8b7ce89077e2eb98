import { Connection, Egress, EgressChange, PageOf, PageQuery, WorkspaceEgress } from "@paddock/contract";
import { route } from "../route.ts";

export const egressRoutes = [
  route({
    id: "getEgress",
    method: "get",
    path: "/v1/workspaces/{workspaceId}/egress",
    summary: "Get what a workspace may reach",
    access: "viewer",
    reply: WorkspaceEgress,
    handle: ({ ops, params }) => ops.egress.get(params.workspaceId),
  }),
  route({
    id: "setEgress",
    method: "put",
    path: "/v1/workspaces/{workspaceId}/egress",
    summary: "Replace its rules at once, cutting the connections that they forbid",
    access: "user",
    body: Egress,
    reply: WorkspaceEgress,
    handle: ({ ops, params, body }) => ops.egress.set(params.workspaceId, body),
  }),
  route({
    id: "changeEgress",
    method: "patch",
    path: "/v1/workspaces/{workspaceId}/egress",
    summary: "Change its mode, or add and remove hosts",
    access: "user",
    body: EgressChange,
    reply: WorkspaceEgress,
    handle: ({ ops, params, body }) => ops.egress.change(params.workspaceId, body),
  }),
  route({
    id: "changeSharedEgress",
    method: "patch",
    path: "/v1/orgs/{orgId}/egress",
    summary: "The same for the organization's rules, which are `egress` in its policy",
    access: "admin",
    body: EgressChange,
    reply: Egress,
    handle: ({ ops, params, body }) => ops.egress.changeShared(params.orgId, body),
  }),
  route({
    id: "listConnections",
    method: "get",
    path: "/v1/workspaces/{workspaceId}/connections",
    summary: "List its latest connections, newest first",
    access: "viewer",
    query: PageQuery,
    reply: PageOf(Connection),
    handle: ({ ops, params, query }) => ops.logs.connections(params.workspaceId, query),
  }),
];
