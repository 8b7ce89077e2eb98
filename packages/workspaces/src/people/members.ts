// What it means for workspaces when somebody's role changes, or they go.
import { recordAudit } from "@paddock/audit";
import { type OrgId, PaddockError, type Removal, type Role, type UserId } from "@paddock/contract";
import { type Database, sql, type Tx } from "@paddock/db";
import {
  authorize,
  type Caller,
  changesByGroup,
  isLastOwner,
  lockPolicy,
  type MemberRecord,
  readMember,
  requireRank,
  storeRole,
} from "@paddock/identity";
import { halt } from "../intent.ts";
import { describeDeployKey } from "../keys.ts";
import type { Wakeups } from "../queue.ts";
import { lockWorkspaces, type WorkspaceRecord } from "../records.ts";

/** A null role removes them. The policy is locked. Returns the workspaces that they could use, and those that stopped. */
async function giveRole(
  tx: Tx,
  orgId: OrgId,
  member: Pick<MemberRecord, "id" | "role">,
  role: Role | null,
  byGroup: boolean,
) {
  const isOut = role === null || role === "viewer";
  const all = isOut ? (await lockWorkspaces(tx, orgId)).filter(({ desired }) => desired !== "deleted") : [];
  const wasAdmin = member.role === "admin" || member.role === "owner";
  const used = all.filter(
    ({ ownerId, sharedWith }) => wasAdmin || ownerId === member.id || sharedWith.includes(member.id),
  );
  const stopped = all.filter(({ ownerId, desired }) => ownerId === member.id && desired === "running");
  await storeRole(tx, orgId, member.id, role, byGroup);
  if (role === null) {
    await tx
      .updateTable("workspaces")
      .set({ sharedWith: sql`array_remove(shared_with, ${member.id})` })
      .where("orgId", "=", orgId)
      .where(sql<boolean>`${member.id} = any (shared_with)`)
      .execute();
  }
  const reason = role ? "Its owner is now a viewer." : "Its owner is no longer a member.";
  for (const workspace of stopped) await halt(tx, workspace, "policy", reason);
  return { used, stopped };
}

async function describeRemoval(tx: Tx, used: WorkspaceRecord[], stopped: WorkspaceRecord[]): Promise<Removal> {
  const deployKeys: Removal["deployKeys"] = [];
  for (const workspace of used) {
    const { fingerprint } = await describeDeployKey(tx, workspace);
    const repo = workspace.setupPlan.repo?.url ?? null;
    deployKeys.push({ workspaceId: workspace.id, workspaceName: workspace.name, repo, fingerprint });
  }
  return { stopped: stopped.map(({ name }) => name), deployKeys };
}

/** Gives a person who is signing in the roles of their groups, and takes away those of groups that they have left. */
export async function followGroups(database: Database, wakeups: Pick<Wakeups, "wake">, id: UserId, groups: string[]) {
  for (const { orgId } of await changesByGroup(database.system, id, groups)) {
    const stopped = await database.asSystem(async (tx) => {
      await lockPolicy(tx, orgId);
      const change = (await changesByGroup(tx, id, groups)).find((each) => each.orgId === orgId);
      if (!change || (change.had && (await isLastOwner(tx, orgId, await readMember(tx, orgId, id))))) return [];
      const { had, role } = change;
      const { used, stopped } = await giveRole(tx, orgId, { id, role: had ?? "viewer" }, role, true);
      const action = had ? (role ? "member.change" : "member.remove") : "member.join";
      const details = { role, by: "group", ...(had && !role && (await describeRemoval(tx, used, stopped))) };
      await recordAudit(tx, { orgId, actor: "system", action, target: id, details });
      return stopped;
    });
    for (const workspace of stopped) wakeups.wake(workspace.id);
  }
}

export function memberOperations(caller: Caller, wakeups: Pick<Wakeups, "wake">) {
  async function change(id: string, memberId: string, role: Role | null) {
    const { stopped, ...result } = await caller.inOrg(id, "org.read", async (tx, orgId) => {
      const isLeaving = role === null && memberId === caller.actor.userId && caller.actor.isPerson;
      if (!isLeaving) authorize(caller.actor, "members.manage", { orgId });
      await lockPolicy(tx, orgId);
      const member = await readMember(tx, orgId, memberId);
      for (const rank of [member.role, role ?? member.role]) requireRank(caller.actor, orgId, rank);
      if (role !== "owner" && (await isLastOwner(tx, orgId, member)))
        throw new PaddockError("wrong_state", `${member.name} is the last owner. Make another person an owner first.`);
      const { used, stopped } = await giveRole(tx, orgId, member, role, false);
      const removal = await describeRemoval(tx, role ? [] : used, stopped);
      await caller.audit(tx, orgId, role ? "member.change" : "member.remove", member.id, role ? { role } : removal);
      return { member: { ...member, role: role ?? member.role, byGroup: false }, removal, stopped };
    });
    for (const workspace of stopped) wakeups.wake(workspace.id);
    return result;
  }

  return {
    setRole: async (id: string, memberId: string, role: Role) => (await change(id, memberId, role)).member,
    remove: async (id: string, memberId: string) => (await change(id, memberId, null)).removal,
  };
}
