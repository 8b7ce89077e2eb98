// A reason that says what a workspace is waiting for. Unlike others, it lasts only as long as the wait.
import { DriverWait } from "@paddock/compute";
import { type Db, sql } from "@paddock/db";
import { KeyUnavailable } from "@paddock/vault";
import type { WorkspaceRecord } from "./records.ts";
import { retryReason } from "./runs.ts";

const mark = "Waiting. ";

/** What an error says to wait for, if it is of that kind. */
export const awaitedBy = (error: unknown) =>
  error instanceof DriverWait ? error.message : error instanceof KeyUnavailable ? error.reason : undefined;

export const awaitedOf = ({ reason }: WorkspaceRecord) =>
  reason?.startsWith(mark) ? reason.slice(mark.length) : undefined;

/** With nothing awaited, it takes the reason back. It never replaces the reason for a stop. */
export async function noteWait(db: Db, workspace: WorkspaceRecord, awaited: string | undefined): Promise<void> {
  if (awaited === awaitedOf(workspace)) return;
  await db
    .updateTable("workspaces")
    .set({ reason: awaited ? mark + awaited : null })
    .where("id", "=", workspace.id)
    .where("generation", "=", workspace.generation)
    .where(sql<boolean>`(reason is null or reason = ${retryReason} or starts_with(reason, ${mark}))`)
    .execute();
}
