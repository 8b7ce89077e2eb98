import {
  isId,
  type NewToken,
  newId,
  notFound,
  type OrgId,
  PaddockError,
  type PageQuery,
  type Role,
  type Token,
} from "@paddock/contract";
import { now, readPage, type Tx } from "@paddock/db";
import { announce } from "@paddock/events";
import { hashToken, makeToken } from "@paddock/vault";
import { isAtLeast } from "./authorize.ts";
import type { Caller } from "./caller.ts";

const liveTokens = (tx: Tx, orgId: OrgId) =>
  tx
    .selectFrom("tokens")
    .innerJoin("memberships", (join) =>
      join.onRef("memberships.userId", "=", "tokens.userId").onRef("memberships.orgId", "=", "tokens.orgId"),
    )
    .select(["id", "name", "role", "tokens.userId as memberId", "createdAt"])
    .where("tokens.orgId", "=", orgId)
    .where("revokedAt", "is", null);

/** An organization's tokens. Each is a service account: a member in its own right, which can own workspaces. */
export function tokenOperations(caller: Caller) {
  function requireRank(orgId: OrgId, role: Role): void {
    const own = caller.actor.roles.get(orgId);
    if (!own || !isAtLeast(own, role))
      throw new PaddockError("forbidden", `Your role, ${own}, is below the token's, ${role}.`);
  }

  return {
    create: (id: string, { name, role }: NewToken) =>
      caller.inOrg(id, "tokens.manage", async (tx, orgId) => {
        requireRank(orgId, role);
        const userId = newId("usr");
        const token = makeToken("api");
        await tx.insertInto("users").values({ id: userId, name, orgId }).execute();
        await tx.insertInto("memberships").values({ orgId, userId, role }).execute();
        const row = await tx
          .insertInto("tokens")
          .values({ id: newId("tok"), userId, orgId, kind: "api", name, hash: hashToken(token) })
          .returning(["id", "createdAt"])
          .executeTakeFirstOrThrow();
        await caller.audit(tx, orgId, "token.create", row.id, { name, role });
        return { id: row.id, token, name, role, memberId: userId, createdAt: row.createdAt.toISOString() };
      }),

    list: (id: string, page: PageQuery) =>
      caller.inOrg(id, "tokens.manage", async (tx, orgId) => {
        return readPage(
          liveTokens(tx, orgId),
          ["id", "asc"],
          page,
          (row): Token => ({ ...row, createdAt: row.createdAt.toISOString() }),
        );
      }),

    revoke: (id: string, tokenId: string) =>
      caller.inOrg(id, "tokens.manage", async (tx, orgId) => {
        const token =
          isId("tok", tokenId) && (await liveTokens(tx, orgId).where("id", "=", tokenId).executeTakeFirst());
        if (!token) throw notFound("token");
        requireRank(orgId, token.role);
        await tx.updateTable("tokens").set({ revokedAt: now }).where("id", "=", token.id).execute();
        await announce(tx, "access", token.memberId);
        await caller.audit(tx, orgId, "token.revoke", token.id);
      }),
  };
}
