import { dataOf } from "@paddock/sdk";
import { define } from "../../command.ts";
import { of } from "../../context.ts";

export const quarantineClear = define({
  usage: "quarantine clear <workspace>",
  summary: "Give a workspace its egress and brokered secrets back. See its findings first",
  examples: ["quarantine clear demo"],
  async run(context, [name = ""]) {
    const found = await context.workspace(name);
    const workspace = await dataOf(context.api.DELETE("/v1/workspaces/{workspaceId}/quarantine", of(found)));
    context.terminal.result(
      workspace,
      `${found.name} ${found.quarantinedAt ? "is no longer" : "was not"} in quarantine.`,
    );
  },
});
