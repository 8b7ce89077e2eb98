import { Me, NewOrg, Org, PageOf, PageQuery, ProfileChange } from "@paddock/contract";
import type { Actor } from "@paddock/identity";
import { route } from "../route.ts";

const describe = ({ userId, name, email, isOperator }: Actor) => ({ id: userId, name, email, operator: isOperator });

export const orgRoutes = [
  route({
    id: "getMe",
    method: "get",
    path: "/v1/me",
    summary: "Tell whose token this is",
    access: "anyone",
    reply: Me,
    handle: async ({ actor }) => describe(actor),
  }),
  route({
    id: "changeMe",
    method: "patch",
    path: "/v1/me",
    summary: "Set the name and address that git uses in the caller's workspaces",
    access: "anyone",
    body: ProfileChange,
    reply: Me,
    handle: ({ actor, ops, body }) => ops.changeProfile(body).then(() => ({ ...describe(actor), ...body })),
  }),
  route({
    id: "createOrg",
    method: "post",
    path: "/v1/orgs",
    summary: "Create an organization, owned by the caller and without credit",
    access: "operator",
    body: NewOrg,
    status: 201,
    reply: Org,
    handle: ({ ops, body }) => ops.orgs.create(body.name),
  }),
  route({
    id: "listOrgs",
    method: "get",
    path: "/v1/orgs",
    summary: "List the caller's organizations, oldest first",
    access: "anyone",
    query: PageQuery,
    reply: PageOf(Org),
    handle: ({ ops, query }) => ops.orgs.list(query),
  }),
  route({
    id: "getOrg",
    method: "get",
    path: "/v1/orgs/{orgId}",
    summary: "Get an organization",
    access: "viewer",
    reply: Org,
    handle: ({ ops, params }) => ops.orgs.get(params.orgId),
  }),
  route({
    id: "deleteOrg",
    method: "delete",
    path: "/v1/orgs/{orgId}",
    summary: "Delete an organization: its machines, its disks, and then its data key",
    access: "owner",
    status: 202,
    handle: ({ ops, params }) => ops.deleteOrg(params.orgId),
  }),
];
