import { dataOf } from "@paddock/sdk";
import { define } from "../../command.ts";
import { of } from "../../context.ts";
import { allWorkspaces, findHolder, type HolderOptions } from "../../holder.ts";
import { printRules } from "./rules.ts";

export const egressShow = define<HolderOptions>({
  usage: "egress show [workspace]",
  summary: "Show what a workspace may reach",
  options: [allWorkspaces()],
  examples: ["egress show demo"],
  async run(context, args, options) {
    const { workspace } = await findHolder(context, args, options, null);
    const rules = workspace
      ? await dataOf(context.api.GET("/v1/workspaces/{workspaceId}/egress", of(workspace)))
      : (await dataOf(context.api.GET("/v1/orgs/{orgId}/policy", { params: await context.org() }))).egress;
    printRules(context, rules ?? { mode: "open" });
  },
});
