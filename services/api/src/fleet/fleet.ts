import { Fleet, OrgSummary, PageOf, SearchQuery, UnpricedModel, wholePage } from "@paddock/contract";
import { route } from "../route.ts";

export const fleetRoutes = [
  route({
    id: "getFleet",
    method: "get",
    path: "/v1/operator/fleet",
    summary: "Count workspaces by status, and list the gateways and routers",
    access: "operator",
    reply: Fleet,
    handle: ({ ops }) => ops.fleet.health(),
  }),
  route({
    id: "listAllOrgs",
    method: "get",
    path: "/v1/operator/orgs",
    summary: "List every organization with its balance, oldest first",
    access: "operator",
    query: SearchQuery,
    reply: PageOf(OrgSummary),
    handle: ({ ops, query }) => ops.fleet.orgs(query),
  }),
  route({
    id: "listUnpricedModels",
    method: "get",
    path: "/v1/operator/unpriced-models",
    summary: "List the models that were lately charged at a fallback price, and still have none of their own",
    access: "operator",
    reply: PageOf(UnpricedModel),
    handle: async ({ ops }) => wholePage(await ops.providers.unpriced()),
  }),
];
