import { dataOf } from "@paddock/sdk";
import { define, noWait, yes } from "../command.ts";
import { of } from "../context.ts";
import { untilGone } from "../waiting.ts";

export const remove = define<{ yes?: boolean; wait: boolean }>({
  usage: "delete <workspace>",
  summary: "Delete a workspace, its disk and its variables",
  options: [yes(), noWait()],
  examples: ["delete demo", "delete demo --yes"],
  async run(context, [wanted = ""], { yes, wait }) {
    const { id, name } = await context.workspace(wanted);
    await context.terminal.confirm(yes, `the workspace ${name} and its disk`, name);
    const accepted = await dataOf(context.api.DELETE("/v1/workspaces/{workspaceId}", of({ id })));
    if (wait) await untilGone(context, accepted);
    context.terminal.result({ id, name, deleted: wait }, wait ? `Deleted ${name}.` : `${name} is being deleted.`);
  },
});
