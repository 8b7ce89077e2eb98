import { recordAudit } from "@paddock/audit";
import type { Row, Tx } from "@paddock/db";
import { revokeModelKeys } from "./model-keys.ts";
import { tell, type WorkspaceRecord } from "./records.ts";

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
    .set((eb) => ({ desired, failed, reason: reason ?? null, generation: eb("generation", "+", 1) }))
    .where("id", "=", workspace.id)
    .execute();
  await revokeModelKeys(tx, workspace);
}

/** Stops a workspace that nobody asked to stop, and says why. */
export async function halt(
  tx: Tx,
  workspace: WorkspaceRecord,
  cause: "failed" | "out_of_credit" | "idle" | "done",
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
