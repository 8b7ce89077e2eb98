import { allPages } from "@paddock/sdk";
import { define, last } from "../../command.ts";
import { of } from "../../context.ts";

export const secretLog = define<{ last: number }>({
  usage: "secret log <workspace>",
  summary: "List a workspace's latest uses of secrets, newest first",
  options: [last()],
  examples: ["secret log demo"],
  async run(context, [name = ""], options) {
    const { params } = of(await context.workspace(name));
    context.terminal.table(
      await allPages(
        (query) => context.api.GET("/v1/workspaces/{workspaceId}/secret-uses", { params: { ...params, query } }),
        options.last,
      ),
      {
        at: (u) => u.at,
        secret: (u) => u.secret,
        method: (u) => u.method,
        host: (u) => u.host,
        path: (u) => u.path,
        refusal: (u) => u.refusal,
      },
      "It has used no secret.",
    );
  },
});
