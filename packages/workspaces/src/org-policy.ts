import type { Policy } from "@paddock/contract";
import { type Caller, changeOrgPolicy, readOrgPolicy } from "@paddock/identity";
import { tidyApprovals } from "./egress/rules.ts";
import { applyPolicy, lockPolicy } from "./policy.ts";
import { workspaceRecords } from "./records.ts";

export function policyOperations(caller: Caller) {
  return {
    get: (id: string) => caller.inOrg(id, "org.read", readOrgPolicy),

    change: (id: string, change: Policy) =>
      caller.inOrg(id, "policy.change", async (tx, orgId) => {
        await lockPolicy(tx, orgId);
        const policy = await changeOrgPolicy(tx, orgId, change);
        await tidyApprovals(tx, { orgId, workspaceId: null });
        const running = await workspaceRecords(tx)
          .where("workspaces.orgId", "=", orgId)
          .where("runs.id", "is not", null)
          .execute();
        for (const workspace of running) await applyPolicy(tx, workspace, policy);
        await caller.audit(tx, orgId, "policy.change", orgId, change);
        return policy;
      }),
  };
}
