import { define } from "../../command.ts";
import { segment } from "../../context.ts";

export const envUnset = define({
  usage: "env unset <workspace> <name>",
  summary: "Remove a variable of a stopped workspace",
  examples: ["env unset demo NPM_TOKEN"],
  async run(context, [wanted = "", name = ""]) {
    const path = { workspaceId: (await context.workspace(wanted)).id, name: segment(name, "a variable name") };
    await context.api.DELETE("/v1/workspaces/{workspaceId}/env/{name}", { params: { path } });
    context.terminal.result({ name }, `Removed ${name}.`);
  },
});
