import { formatCredits, type OrgId, PaddockError, type Policy } from "@paddock/contract";
import { lockName, type Row, type Tx } from "@paddock/db";
import { announce } from "@paddock/events";
import { readOrgPolicy } from "@paddock/identity";
import { effectivePolicy } from "@paddock/policy";

type Subject = Pick<Row<"workspaces">, "id" | "orgId" | "egress" | "requestCap" | "isolation">;

/** The operator's level is the built-in ceilings. */
export const policyOf = ({ egress, requestCap }: Pick<Subject, "egress" | "requestCap">, organization: Policy) =>
  effectivePolicy({}, organization, {
    egress,
    maxCreditsPerRequest: requestCap === null ? null : formatCredits(requestCap),
  });

/** Held by whatever reads the policy in order to act on it, and taken before any workspace's lock. */
export const lockPolicy = (tx: Tx, orgId: OrgId) => lockName(tx, `policy ${orgId}`);

/** Refuses a start that the policy forbids. Pending starts count, and the caller holds the policy's lock. */
export async function admitStart(tx: Tx, workspace: Subject): Promise<void> {
  const { requireIsolation, maxRunningWorkspaces: most } = policyOf(
    workspace,
    await readOrgPolicy(tx, workspace.orgId),
  );
  if (requireIsolation.value === "vm" && workspace.isolation !== "vm") {
    throw new PaddockError(
      "policy_refused",
      `The ${requireIsolation.level}'s rule requireIsolation asks for a vm, and this workspace's driver gives a ${workspace.isolation}.`,
    );
  }
  const { count } = await tx
    .selectFrom("workspaces")
    .select((eb) => eb.fn.countAll<bigint>().as("count"))
    .where("orgId", "=", workspace.orgId)
    .where("desired", "=", "running")
    .where("deletedAt", "is", null)
    .where("id", "<>", workspace.id)
    .executeTakeFirstOrThrow();
  if (count >= most.value) {
    throw new PaddockError(
      "quota_exceeded",
      `The ${most.level}'s rule maxRunningWorkspaces allows ${most.value}, and ${count} are running or starting. Stop one first.`,
    );
  }
}

/** Makes a running workspace follow the rules as they now are. */
export async function applyPolicy(
  tx: Tx,
  workspace: Subject & { runId: Row<"runs">["id"] | null },
  organization: Policy,
): Promise<void> {
  if (!workspace.runId) return;
  const requestCap = policyOf(workspace, organization).requestCap.value;
  await tx.updateTable("modelKeys").set({ requestCap }).where("runId", "=", workspace.runId).execute();
  await announce(tx, "run", workspace.runId);
}

/** Has the gateways read the terms of a workspace's run again, or of all an organization's runs. */
export async function announceToRuns(
  tx: Tx,
  { orgId, workspaceId }: Pick<Row<"secrets">, "orgId" | "workspaceId">,
): Promise<void> {
  let runs = tx.selectFrom("runs").select("id").where("orgId", "=", orgId).where("finishedAt", "is", null);
  if (workspaceId) runs = runs.where("workspaceId", "=", workspaceId);
  for (const { id } of await runs.execute()) await announce(tx, "run", id);
}
