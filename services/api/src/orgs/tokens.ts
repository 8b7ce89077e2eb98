import { IssuedToken, NewToken, PageOf, PageQuery, Token } from "@paddock/contract";
import { route } from "../route.ts";

export const tokenRoutes = [
  route({
    id: "createToken",
    method: "post",
    path: "/v1/orgs/{orgId}/tokens",
    summary:
      "Create a token for this organization only, with a role no higher than the caller's. Any person may make a personal one",
    access: "admin",
    body: NewToken,
    status: 201,
    reply: IssuedToken,
    handle: ({ ops, params, body }) => ops.tokens.create(params.orgId, body),
  }),
  route({
    id: "listTokens",
    method: "get",
    path: "/v1/orgs/{orgId}/tokens",
    summary: "List the organization's tokens",
    access: "admin",
    query: PageQuery,
    reply: PageOf(Token),
    handle: ({ ops, params, query }) => ops.tokens.list(params.orgId, query),
  }),
  route({
    id: "revokeToken",
    method: "delete",
    path: "/v1/orgs/{orgId}/tokens/{tokenId}",
    summary: "Revoke a token",
    access: "admin",
    handle: ({ ops, params }) => ops.tokens.revoke(params.orgId, params.tokenId),
  }),
];
