import { dataOf } from "@paddock/sdk";
import { define } from "../../command.ts";
import { findMember, toRole } from "./find.ts";

export const memberRole = define({
  usage: "member role <member> <role>",
  summary: "Make a member a viewer, member, admin or owner",
  examples: ["member role dev@example.com admin"],
  async run(context, [wanted = "", given = ""]) {
    const body = { role: toRole(given) };
    const path = { ...(await context.org()).path, memberId: (await findMember(context, wanted)).id };
    const member = await dataOf(context.api.PATCH("/v1/orgs/{orgId}/members/{memberId}", { params: { path }, body }));
    context.terminal.result(member, `${member.name}'s role is now ${member.role}.`);
  },
});
