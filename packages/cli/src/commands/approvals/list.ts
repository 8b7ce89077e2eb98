import { allPages } from "@paddock/sdk";
import { define } from "../../command.ts";
import type { Context } from "../../context.ts";

export async function pendingApprovals(context: Context) {
  const org = await context.org();
  return allPages((query) => context.api.GET("/v1/orgs/{orgId}/approvals", { params: { ...org, query } }));
}

export const approvalsList = define({
  usage: "approvals list",
  summary: "List the hosts that workspaces are asking to reach",
  isDefault: true,
  examples: ["approvals", "approvals list --json"],
  async run(context) {
    const { terminal } = context;
    const pending = await pendingApprovals(context);
    terminal.table(
      pending,
      {
        id: (a) => a.id,
        workspace: (a) => a.workspaceName,
        host: (a) => a.host,
        port: (a) => a.port,
        attempts: (a) => a.attempts,
        "last asked": (a) => a.lastAskedAt,
      },
      "Nothing is waiting for approval.",
    );
    if (pending.length > 0 && terminal.canAsk)
      terminal.note("Decide with: agent cloud approvals allow HOST [--for once|run|always], or approvals deny HOST");
  },
});
