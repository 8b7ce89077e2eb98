/**
 * The audit log. An entry is written in the transaction of the change that it describes, and each organization's
 * entries are numbered without gaps. Details name things; they never hold a secret.
 */
import type { AuditEntry, Page, PageQuery, Scope, UserId } from "@paddock/contract";
import { type Db, jsonb, readPage, sql, type Tx } from "@paddock/db";

export interface NewAuditEntry {
  orgId: Scope;
  actor: UserId | "system";
  action: string;
  target: string;
  details?: Record<string, unknown>;
}

/** Locks the organization's log until the commit, so take any other lock first. */
export async function recordAudit(tx: Tx, { details = {}, ...entry }: NewAuditEntry): Promise<void> {
  const { sequence } = await tx
    .insertInto("auditHeads")
    .values({ orgId: entry.orgId, sequence: 1n })
    .onConflict((conflict) => conflict.column("orgId").doUpdateSet({ sequence: sql`audit_heads.sequence + 1` }))
    .returning("sequence")
    .executeTakeFirstOrThrow();
  await tx
    .insertInto("auditEntries")
    .values({ ...entry, sequence, details: jsonb(details) })
    .execute();
}

/** Newest first. */
export async function listAudit(db: Db, orgId: Scope, page: PageQuery): Promise<Page<AuditEntry>> {
  const query = db.selectFrom("auditEntries").selectAll().where("orgId", "=", orgId);
  return readPage(query, ["sequence", "desc"], page, ({ sequence, action, actor, target, details, at }) => ({
    sequence: Number(sequence),
    action,
    actor,
    target,
    details,
    at: at.toISOString(),
  }));
}
