import { dataOf } from "@paddock/sdk";
import { define, noWait } from "../../command.ts";
import { of } from "../../context.ts";
import { reportSetup } from "../../waiting.ts";

export const setupRetry = define<{ wait: boolean }>({
  usage: "setup retry <workspace>",
  summary: "Try a failed clone or setup command again",
  options: [noWait()],
  examples: ["setup retry demo"],
  async run(context, [name = ""], { wait }) {
    const call = context.api.POST("/v1/workspaces/{workspaceId}/setup/retry", of(await context.workspace(name)));
    await reportSetup(context, await dataOf(call), wait);
  },
});
