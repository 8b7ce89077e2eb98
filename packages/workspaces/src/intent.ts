import { recordAudit } from "@paddock/audit";
import { now, type Row, type Tx } from "@paddock/db";
import { revokeModelKeys } from "./model-keys.ts";
import { isOnHold, tell, type WorkspaceRecord } from "./records.ts";

interface Intent {
  desired: Row<"workspaces">["desired"];
  reason?: string;
  failed?: boolean;
}

/**
 * Records a new intent for a locked workspace. The generation rises, which ends whatever run it has, and that
 * run's key dies with this commit, not when the machine does.
 */
export async function changeIntent(
  tx: Tx,
  workspace: Pick<Row<"workspaces">, "id" | "orgId">,
  { desired, reason, failed = false }: Intent,
): Promise<void> {
  await tx
    .updateTable("workspaces")
    .set((eb) => ({ desired, failed, reason: reason ?? null, generation: eb("generation", "+", 1), changedAt: now }))
    .where("id", "=", workspace.id)
    .execute();
  // Under a legal hold the workspace is stopped and hidden, and its data waits.
  if (desired === "deleted") {
    const held = tx.updateTable("workspaces").where("id", "=", workspace.id).where(isOnHold);
    await held.set({ hiddenAt: now }).execute();
  }
  await revokeModelKeys(tx, workspace);
}

/** Stops a workspace that nobody asked to stop, and says why. */
export async function halt(
  tx: Tx,
  workspace: WorkspaceRecord,
  cause: "failed" | "out_of_credit" | "idle" | "done" | "policy",
  reason: string,
): Promise<void> {
  await changeIntent(tx, workspace, { desired: "stopped", reason, failed: cause === "failed" });
  await tell(tx, workspace, `workspace.${cause}`, { reason });
  await recordAudit(tx, {
    orgId: workspace.orgId,
    actor: "system",
    action: "workspace.stop",
    target: workspace.id,
    details: { reason },
  });
}
