import { define } from "../../command.ts";
import { pick } from "../../context.ts";
import { allSignIns } from "./list.ts";

export const signInRevoke = define({
  usage: "sign-in revoke <sign-in>",
  summary: "Revoke one of them, by id or name",
  examples: ["sign-in revoke 'CLI on old-laptop'"],
  async run(context, [wanted = ""]) {
    const signIn = pick(await allSignIns(context), wanted, "sign-in", "See: agent cloud sign-in list");
    await context.api.DELETE("/v1/me/sign-ins/{signIn}", { params: { path: { signIn: signIn.id } } });
    context.terminal.result(signIn, `Revoked ${signIn.name}.`);
  },
});
