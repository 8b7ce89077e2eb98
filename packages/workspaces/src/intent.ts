import type { Row, Tx } from "@paddock/db";
import { revokeModelKeys } from "./model-keys.ts";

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
