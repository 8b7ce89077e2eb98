import { define } from "../../command.ts";
import { pick } from "../../context.ts";
import { allInvitations } from "./list.ts";

export const inviteWithdraw = define({
  usage: "invite withdraw <invitation>",
  summary: "Withdraw an invitation, by email address or id",
  examples: ["invite withdraw dev@example.com"],
  async run(context, [wanted = ""]) {
    const named = (await allInvitations(context)).map(({ id, email }) => ({ id, name: email ?? id }));
    const { id } = pick(named, wanted, "invitation", "See: agent cloud invite list");
    const path = { ...(await context.org()).path, invitationId: id };
    await context.api.DELETE("/v1/orgs/{orgId}/invitations/{invitationId}", { params: { path } });
    context.terminal.result({ id }, "Withdrawn.");
  },
});
