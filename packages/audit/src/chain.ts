import { createHmac } from "node:crypto";
import type { Scope } from "@paddock/contract";
import { type Database, databaseOf, type Row, type Tx } from "@paddock/db";
import type { Vault } from "@paddock/vault";

const keys = new WeakMap<Database, { chain: Buffer; checkpoints: Buffer }>();

/** Until this is called for a database, nothing that must be audited can be done in it. */
export function keyAuditLog(database: Database, vault: Vault): void {
  keys.set(database, { chain: vault.mac("audit chain", ""), checkpoints: vault.mac("audit checkpoints", "") });
}

export function keysOf(tx: Tx) {
  const database = databaseOf(tx);
  const found = database && keys.get(database);
  if (!found) throw new Error("The audit log has no key");
  return found;
}

export const origin: Buffer = Buffer.alloc(32);

/** Postgres keeps an object's keys in an order of its own. */
const inOrder = (_: string, value: unknown) =>
  typeof value === "bigint"
    ? String(value)
    : value && typeof value === "object" && !Array.isArray(value)
      ? Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1)))
      : value;

export function linkOf(tx: Tx, previous: Buffer, entry: Omit<Row<"auditEntries">, "hash">): Buffer {
  const { orgId, sequence, action, actor, target, details, at, address, tokenId } = entry;
  const text = JSON.stringify([orgId, sequence, action, actor, target, details, at, address, tokenId], inOrder);
  return createHmac("sha256", keysOf(tx).chain).update(previous).update(text).digest();
}

/** Oldest first. */
export async function* entriesOf(tx: Tx, orgId: Scope): AsyncGenerator<Row<"auditEntries">> {
  const all = tx.selectFrom("auditEntries").selectAll().where("orgId", "=", orgId).orderBy("sequence").limit(1000);
  for (let page = await all.execute(); page.length > 0; ) {
    yield* page;
    page = await all.where("sequence", ">", page.at(-1)?.sequence ?? 0n).execute();
  }
}
