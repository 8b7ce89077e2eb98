import { dataOf } from "@paddock/sdk";
import { define, noWait } from "../command.ts";
import { of } from "../context.ts";
import { settle } from "../waiting.ts";

export const stop = define<{ wait: boolean }>({
  usage: "stop <workspace>",
  summary: "Stop a workspace. Its home is kept, and its model key dies",
  options: [noWait()],
  examples: ["stop demo"],
  async run(context, [name = ""], { wait }) {
    const call = context.api.POST("/v1/workspaces/{workspaceId}/stop", of(await context.workspace(name)));
    await settle(context, await dataOf(call), "stopped", wait);
  },
});
