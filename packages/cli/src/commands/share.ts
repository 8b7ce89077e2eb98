import { dataOf } from "@paddock/sdk";
import { define, option } from "../command.ts";
import { findMember } from "./member/find.ts";

export const share = define<{ remove?: boolean }>({
  usage: "share <workspace> <member>",
  summary: "Let another member use a workspace, and so read its variables",
  options: [option("--remove", "take that back")],
  examples: ["share demo dev@example.com", "share demo dev@example.com --remove"],
  async run(context, [name = "", wanted = ""], { remove }) {
    const [workspace, member] = await Promise.all([context.workspace(name), findMember(context, wanted)]);
    const [route, params] = [
      "/v1/workspaces/{workspaceId}/shares/{memberId}",
      { path: { workspaceId: workspace.id, memberId: member.id } },
    ] as const;
    const changed = await dataOf(remove ? context.api.DELETE(route, { params }) : context.api.PUT(route, { params }));
    context.terminal.result(changed, `${workspace.name} is ${remove ? "no longer " : ""}shared with ${member.name}.`);
    if (!remove && member.role === "viewer") context.terminal.note("They are a viewer, and so can still only watch.");
  },
});
