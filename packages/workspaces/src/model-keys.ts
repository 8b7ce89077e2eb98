import type { Micros, RunId } from "@paddock/contract";
import { type Db, now, type Row, sql, type Tx } from "@paddock/db";
import { announce } from "@paddock/events";
import type { Payer } from "@paddock/ledger";
import { hashToken, makeToken } from "@paddock/vault";

export type ModelKey = Payer;

/** Makes the run's key. A key made by an earlier try at the same start stops working. */
export async function issueModelKey(tx: Tx, payer: Payer, requestCap: Micros): Promise<string> {
  const key = makeToken("model");
  const terms = { hash: hashToken(key), requestCap };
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
    .select(["orgId", "workspaceId", "memberId", "runId"])
    .where("hash", "=", hashToken(key))
    .where("revokedAt", "is", null)
    .executeTakeFirst();
}

export async function revokedAmong(db: Db, runIds: RunId[]): Promise<RunId[]> {
  const rows = await db
    .selectFrom("modelKeys")
    .select("runId")
    .where(sql<boolean>`run_id = any (${runIds}::text[])`)
    .where("revokedAt", "is not", null)
    .execute();
  return rows.map(({ runId }) => runId);
}
