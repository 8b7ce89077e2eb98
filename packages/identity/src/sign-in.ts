import { recordAudit } from "@paddock/audit";
import { limits, newId, type UserId } from "@paddock/contract";
import { type Database, type Db, fromNow, now } from "@paddock/db";
import { hashToken, makeToken } from "@paddock/vault";

async function issue(db: Db, userId: UserId, kind: "link" | "browser", lifeMs: number): Promise<string> {
  const token = makeToken(kind);
  await db
    .insertInto("tokens")
    .values({ id: newId("tok"), userId, kind, name: kind, hash: hashToken(token), expiresAt: fromNow(lifeMs) })
    .execute();
  return token;
}

export async function createSignInLink(system: Db, userId: UserId, publicUrl: string): Promise<string> {
  return `${publicUrl}/sign-in?token=${await issue(system, userId, "link", limits.signInLinkMinutes * 60_000)}`;
}

/** Spends a link and returns the token for the browser's cookie, or nothing if the link is used, old or unknown. */
export function redeemSignInLink(database: Database, token: string): Promise<string | undefined> {
  return database.asSystem(async (tx) => {
    const link = await tx
      .deleteFrom("tokens")
      .where("hash", "=", hashToken(token))
      .where("kind", "=", "link")
      .where("expiresAt", ">", now)
      .returning("userId")
      .executeTakeFirst();
    if (!link) return undefined;
    await recordAudit(tx, { orgId: "installation", actor: link.userId, action: "user.sign_in", target: link.userId });
    return issue(tx, link.userId, "browser", limits.browserSignInHours * 3_600_000);
  });
}

export async function pruneSignIns(system: Db): Promise<void> {
  await system.deleteFrom("tokens").where("kind", "in", ["link", "browser"]).where("expiresAt", "<", now).execute();
}
