// The operator's view of the installation: counts, and never a workspace's name or contents.
import { type Fleet, formatCredits, type OrgSummary, type SearchQuery, WorkspaceStatus } from "@paddock/contract";
import { readPage, sql } from "@paddock/db";
import type { Caller } from "@paddock/identity";
import type { WorkspaceDependencies } from "./operations.ts";
import type { Wakeups } from "./queue.ts";
import { statusOf, withRuns } from "./records.ts";

interface FleetDependencies extends Pick<WorkspaceDependencies, "driver"> {
  wakeups: Pick<Wakeups, "isConnected">;
}

export function fleetOperations(caller: Caller, { driver, wakeups }: FleetDependencies) {
  return {
    /** Oldest first. */
    orgs: ({ search, ...page }: SearchQuery) =>
      caller.asOperator((tx) => {
        let query = tx
          .selectFrom("orgs")
          .leftJoin("balances", "balances.orgId", "orgs.id")
          .select(["id", "name", "createdAt", "balance", "monthlyRefill", "unboundedRequests"])
          .select([
            sql<number>`(select count(*)::int from memberships where org_id = orgs.id)`.as("members"),
            sql<number>`(select count(*)::int from workspaces where org_id = orgs.id and deleted_at is null)`.as(
              "workspaces",
            ),
          ])
          .where("deletedAt", "is", null);
        if (search) query = query.where(sql<boolean>`strpos(lower(name), lower(${search})) > 0`);
        return readPage(
          query,
          ["id", "asc"],
          page,
          (row): OrgSummary => ({
            ...row,
            balance: formatCredits(row.balance ?? 0n),
            monthlyRefill: row.monthlyRefill === null ? null : formatCredits(row.monthlyRefill),
            unboundedRequests: row.unboundedRequests ?? true,
            createdAt: row.createdAt.toISOString(),
          }),
        );
      }),

    health: () =>
      caller.asOperator(async (tx): Promise<Fleet> => {
        const replicas = await tx
          .selectFrom("replicas")
          .select(["id", "service", "url", sql<boolean>`expires_at > now()`.as("live")])
          .orderBy("service")
          .orderBy("id")
          .execute();
        const records = await withRuns(tx)
          .select(["desired", "workspaces.generation", "failed", "readyAt", "gatewayId"])
          .select([
            "runs.id as runId",
            "runs.generation as runGeneration",
            sql<boolean>`deadline_at < now()`.as("isLate"),
          ])
          .where("hiddenAt", "is", null)
          .execute();
        const byStatus = Map.groupBy(records, statusOf);
        const having = (status: WorkspaceStatus) => byStatus.get(status) ?? [];
        const byGateway = Map.groupBy(records, ({ gatewayId }) => gatewayId);
        const liveIds = new Set<string | null>(replicas.filter(({ live }) => live).map(({ id }) => id));
        return {
          driver: driver.name,
          queueConnected: wakeups.isConnected,
          workspaces: Object.fromEntries(
            WorkspaceStatus.options.map((status) => [status, having(status).length]),
          ) as Fleet["workspaces"],
          disconnected: having("running").filter(({ gatewayId }) => !liveIds.has(gatewayId)).length,
          overdue: having("starting").filter(({ isLate, readyAt }) => isLate && !readyAt).length,
          replicas: replicas.map((replica) => ({ ...replica, tunnels: byGateway.get(replica.id)?.length ?? 0 })),
        };
      }),
  };
}
