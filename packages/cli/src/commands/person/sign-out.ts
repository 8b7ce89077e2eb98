import { define } from "../../command.ts";
import { findPerson } from "./list.ts";

export const personSignOut = define({
  usage: "person sign-out <person>",
  summary: "Revoke all of somebody's sign-ins and personal tokens",
  examples: ["person sign-out dev@example.com"],
  async run(context, [wanted = ""]) {
    const params = await findPerson(context, wanted);
    await context.api.POST("/v1/operator/people/{person}/sign-out", { params });
    context.terminal.result({ id: params.path.person }, `${wanted} is signed out everywhere.`);
  },
});
