import { define } from "../../command.ts";
import { findOrg } from "../../context.ts";
import { Failure } from "../../failures.ts";
import { saveLogin } from "../../login.ts";

export const orgUse = define({
  usage: "org use <org>",
  summary: "Choose the organization for later commands",
  examples: ["org use research"],
  async run(context, [wanted = ""]) {
    const { env } = context.terminal.io;
    if (env.PADDOCK_TOKEN || env.PADDOCK_ORG)
      throw new Failure("The environment overrides the saved login. Set PADDOCK_ORG instead.");
    const org = await findOrg(context.api, wanted);
    saveLogin(env, { ...context.login, orgId: org.id });
    context.terminal.result(org, `Now using the organization ${org.name}.`);
  },
});
