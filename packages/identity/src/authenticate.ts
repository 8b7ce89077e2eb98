import { type Db, now, type Row } from "@paddock/db";
import { hashToken } from "@paddock/vault";
import type { Actor } from "./authorize.ts";

/** Reads the token's standing afresh on every call, so a revocation or a new role applies at once. */
export async function findActor(system: Db, kind: Row<"tokens">["kind"], token: string): Promise<Actor | undefined> {
  const rows = await system
    .selectFrom("tokens")
    .innerJoin("users", "users.id", "tokens.userId")
    .leftJoin("memberships", (join) =>
      join
        .onRef("memberships.userId", "=", "users.id")
        .on((eb) => eb("tokens.orgId", "is", null).or("tokens.orgId", "=", eb.ref("memberships.orgId"))),
    )
    .select([
      "tokens.id as tokenId",
      "tokens.orgId as confinedTo",
      "tokens.userId",
      "users.name",
      "users.email",
      "users.isOperator",
    ])
    .select(["memberships.orgId", "memberships.role"])
    .where("tokens.hash", "=", hashToken(token))
    .where("tokens.kind", "=", kind)
    .where("tokens.revokedAt", "is", null)
    .where((eb) => eb("tokens.expiresAt", "is", null).or("tokens.expiresAt", ">", now))
    .execute();
  const [first] = rows;
  if (!first) return undefined;
  return {
    userId: first.userId,
    tokenId: first.tokenId,
    name: first.name,
    email: first.email,
    isOperator: first.isOperator && !first.confinedTo,
    isPerson: !first.confinedTo,
    roles: new Map(rows.flatMap(({ orgId, role }) => (orgId && role ? [[orgId, role]] : []))),
  };
}
