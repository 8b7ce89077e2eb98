import { define, yes } from "../../command.ts";
import { pick } from "../../context.ts";
import { allTokens } from "./list.ts";

export const tokenRevoke = define<{ yes?: boolean }>({
  usage: "token revoke <token>",
  summary: "Revoke a token, by name or id",
  options: [yes()],
  examples: ["token revoke ci --yes"],
  async run(context, [wanted = ""], { yes }) {
    const token = pick(await allTokens(context), wanted, "token", "See: agent cloud token list");
    await context.terminal.confirm(yes, `the token ${token.name}`, token.name);
    const path = { ...(await context.org()).path, tokenId: token.id };
    await context.api.DELETE("/v1/orgs/{orgId}/tokens/{tokenId}", { params: { path } });
    context.terminal.result(token, `Revoked ${token.name}.`);
  },
});
