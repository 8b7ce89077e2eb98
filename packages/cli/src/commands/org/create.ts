import { dataOf } from "@paddock/sdk";
import { define } from "../../command.ts";

export const orgCreate = define({
  usage: "org create <name>",
  summary: "Create an organization, which starts without credit",
  examples: ["org create research"],
  async run({ api, terminal }, [name = ""]) {
    const org = await dataOf(api.POST("/v1/orgs", { body: { name } }));
    terminal.result(org, `Created ${org.name}. To work in it: agent cloud org use ${org.id}`);
  },
});
