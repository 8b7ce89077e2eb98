import { dataOf } from "@paddock/sdk";
import { define, noWait } from "../../command.ts";
import { of } from "../../context.ts";
import { reportSetup } from "../../waiting.ts";
import { type SetupOptions, setupOptions, toPlan } from "./options.ts";

export const setupSet = define<SetupOptions & { wait: boolean }>({
  usage: "setup set <workspace>",
  summary: "Change the repository or a setup command, and run what has changed. An empty value removes one",
  options: [...setupOptions(), noWait()],
  examples: ["setup set demo --setup 'npm ci'", "setup set demo --on-start ''"],
  async run(context, [name = ""], options) {
    const workspace = await context.workspace(name);
    const body = toPlan(options, workspace.repo?.url);
    await reportSetup(
      context,
      await dataOf(context.api.PATCH("/v1/workspaces/{workspaceId}", { ...of(workspace), body })),
      options.wait,
    );
  },
});
