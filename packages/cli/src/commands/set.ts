import { dataOf } from "@paddock/sdk";
import { define, option } from "../command.ts";
import { of } from "../context.ts";
import { misuse } from "../failures.ts";
import { idleOption, type WorkspaceOptions } from "./workspace-options.ts";

export const set = define<WorkspaceOptions>({
  usage: "set <workspace>",
  summary: "Change a workspace's settings",
  options: [idleOption(), option("--max-credits-per-request <credits>", "a cap below 2,000 for each model call")],
  examples: ["set demo --idle-timeout 2h", "set demo --idle-timeout never"],
  async run(context, [name = ""], { idleTimeout, maxCreditsPerRequest }) {
    const body = { idleTimeoutMs: idleTimeout === 0 ? null : idleTimeout, maxCreditsPerRequest };
    if (Object.values(body).every((value) => value === undefined)) throw misuse("Give a setting. See --help.");
    const call = context.api.PATCH("/v1/workspaces/{workspaceId}", { ...of(await context.workspace(name)), body });
    const workspace = await dataOf(call);
    context.terminal.result(workspace, `Changed ${workspace.name}.`);
  },
});
