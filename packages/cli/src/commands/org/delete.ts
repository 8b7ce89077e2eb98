import { define, yes } from "../../command.ts";
import { findOrg } from "../../context.ts";

export const orgDelete = define<{ yes?: boolean }>({
  usage: "org delete <org>",
  summary: "Delete an organization, with every workspace and secret in it",
  options: [yes()],
  examples: ["org delete research"],
  async run({ api, terminal }, [wanted = ""], { yes }) {
    const org = await findOrg(api, wanted);
    await terminal.confirm(yes, `the organization ${org.name} and all its workspaces, for good`, org.name);
    await api.DELETE("/v1/orgs/{orgId}", { params: { path: { orgId: org.id } } });
    terminal.result(org, `Deleted ${org.name}.`);
  },
});
