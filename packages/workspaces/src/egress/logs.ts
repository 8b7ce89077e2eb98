// A workspace's latest connections, and its latest uses of secrets. Each has its own bound, so one cannot flush the other.
import { type Connection, limits, type PageQuery, type SecretUse } from "@paddock/contract";
import { type Row, readPage, sql, type Tx } from "@paddock/db";
import type { Caller } from "@paddock/identity";
import { type Owner, withWorkspace } from "../records.ts";

export type ConnectionEntry = Omit<Row<"connections">, "orgId" | "workspaceId">;
export type SecretUseEntry = Omit<Row<"secretUses">, "orgId" | "workspaceId">;

async function trim(tx: Tx, table: "connections" | "secretUses", { id }: Owner): Promise<void> {
  const oldestKept = tx
    .selectFrom(table)
    .select("id")
    .where("workspaceId", "=", id)
    .orderBy("id", "desc")
    .offset(limits.logEntriesPerWorkspace - 1)
    .limit(1);
  await tx.deleteFrom(table).where("workspaceId", "=", id).where("id", "<", oldestKept).execute();
}

/** A connection is written when it opens, and again when it ends. */
export async function appendToLogs(
  tx: Tx,
  owner: Owner,
  connections: ConnectionEntry[],
  uses: SecretUseEntry[],
): Promise<void> {
  const isKept = await tx
    .selectFrom("workspaces")
    .select("id")
    .where("id", "=", owner.id)
    .where("deletedAt", "is", null)
    .forShare()
    .executeTakeFirst();
  if (!isKept) return;
  const owned = <T>(entries: T[]) => entries.map((entry) => ({ ...entry, orgId: owner.orgId, workspaceId: owner.id }));
  if (connections.length > 0) {
    const changing = ["verdict", "reason", "bytesSent", "bytesReceived", "endedAt"].map((name) => [
      name,
      sql.ref(`excluded.${name}`),
    ]);
    await tx
      .insertInto("connections")
      .values(owned(connections))
      .onConflict((conflict) => conflict.columns(["workspaceId", "id"]).doUpdateSet(Object.fromEntries(changing)))
      .execute();
    await trim(tx, "connections", owner);
  }
  if (uses.length > 0) {
    await tx
      .insertInto("secretUses")
      .values(owned(uses))
      .onConflict((conflict) => conflict.doNothing())
      .execute();
    await trim(tx, "secretUses", owner);
  }
}

const toConnection = ({ id, host, port, verdict, reason, ...row }: Row<"connections">): Connection => ({
  id,
  host,
  port,
  verdict,
  reason,
  bytesSent: Number(row.bytesSent),
  bytesReceived: Number(row.bytesReceived),
  at: row.at.toISOString(),
  endedAt: row.endedAt?.toISOString() ?? null,
});

const toUse = ({ id, secret, host, method, path, refusal, at }: Row<"secretUses">): SecretUse => ({
  id,
  secret,
  host,
  method,
  path,
  refusal,
  at: at.toISOString(),
});

/** Each is newest first. */
export function logOperations(caller: Caller) {
  return {
    connections: (id: string, page: PageQuery) =>
      withWorkspace(caller, id, "workspace.read", (tx, record) =>
        readPage(
          tx.selectFrom("connections").selectAll().where("workspaceId", "=", record.id),
          ["id", "desc"],
          page,
          toConnection,
        ),
      ),

    secretUses: (id: string, page: PageQuery) =>
      withWorkspace(caller, id, "workspace.read", (tx, record) =>
        readPage(
          tx.selectFrom("secretUses").selectAll().where("workspaceId", "=", record.id),
          ["id", "desc"],
          page,
          toUse,
        ),
      ),
  };
}
