import { dataOf } from "@paddock/sdk";
import { define, noWait } from "../command.ts";
import { of } from "../context.ts";
import { settle } from "../waiting.ts";

export const start = define<{ wait: boolean }>({
  usage: "start <workspace>",
  summary: "Start a new machine on a workspace's disk",
  options: [noWait()],
  examples: ["start demo"],
  async run(context, [name = ""], { wait }) {
    const call = context.api.POST("/v1/workspaces/{workspaceId}/start", of(await context.workspace(name)));
    await settle(context, await dataOf(call), "running", wait);
  },
});
