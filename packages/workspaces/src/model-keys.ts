import type { Micros, RunId, ScreenMode } from "@paddock/contract";
import { type Db, jsonb, now, type Row, sql, type Tx } from "@paddock/db";
import { announce } from "@paddock/events";
import type { Payer } from "@paddock/ledger";
import { hashToken, makeToken } from "@paddock/vault";

export interface KeyRules {
  screen: ScreenMode;
  /** A model must match a pattern of each list. */
  allowedModels: string[][];
}

export type ModelKey = Payer & KeyRules;

/** Makes the run's key. A key made by an earlier try at the same start stops working. */
export async function issueModelKey(
  tx: Tx,
  payer: Payer,
  requestCap: Micros,
  { screen, allowedModels }: KeyRules = { screen: "warn", allowedModels: [] },
): Promise<string> {
  const key = makeToken("model");
  const terms = { hash: hashToken(key), requestCap, screen, allowedModels: jsonb(allowedModels) };
  await tx
    .insertInto("modelKeys")
    .values({ ...payer, ...terms })
    .onConflict((conflict) => conflict.column("runId").doUpdateSet(terms))
    .execute();
  return key;
}

export async function revokeModelKeys(tx: Tx, { id, orgId }: Pick<Row<"workspaces">, "id" | "orgId">): Promise<void> {
  const revoked = await tx
    .updateTable("modelKeys")
    .set({ revokedAt: now })
    .where("orgId", "=", orgId)
    .where("workspaceId", "=", id)
    .where("revokedAt", "is", null)
    .returning("runId")
    .execute();
  for (const { runId } of revoked) await announce(tx, "run", runId);
}

/** Finds a key that is live now. Only the ledger's hold can say that it still is when credit is spent. */
export function findModelKey(db: Db, key: string): Promise<ModelKey | undefined> {
  return db
    .selectFrom("modelKeys")
    .select(["orgId", "workspaceId", "memberId", "runId", "allowedModels", "screen"])
    .where("hash", "=", hashToken(key))
    .where("revokedAt", "is", null)
    .executeTakeFirst();
}

/** The rules of each key, for those that are still live. */
export async function liveKeysAmong(db: Db, runIds: RunId[]): Promise<Map<RunId, KeyRules>> {
  const rows = await db
    .selectFrom("modelKeys")
    .select(["runId", "allowedModels", "screen"])
    .where(sql<boolean>`run_id = any (${runIds}::text[])`)
    .where("revokedAt", "is", null)
    .execute();
  return new Map(rows.map(({ runId, ...rules }) => [runId, rules]));
}
