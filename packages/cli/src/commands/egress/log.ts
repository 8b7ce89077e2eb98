import { allPages } from "@paddock/sdk";
import { define, last } from "../../command.ts";
import { of } from "../../context.ts";

export const egressLog = define<{ last: number }>({
  usage: "egress log <workspace>",
  summary: "List a workspace's latest connections, newest first",
  options: [last()],
  examples: ["egress log demo", "egress log demo --last 1000 | grep refused"],
  async run(context, [name = ""], options) {
    const { params } = of(await context.workspace(name));
    context.terminal.table(
      await allPages(
        (query) => context.api.GET("/v1/workspaces/{workspaceId}/connections", { params: { ...params, query } }),
        options.last,
      ),
      {
        at: (c) => c.at,
        host: (c) => c.host,
        port: (c) => c.port,
        verdict: (c) => c.verdict,
        sent: (c) => c.bytesSent,
        received: (c) => c.bytesReceived,
        reason: (c) => c.reason,
      },
      "It has made no connections.",
    );
  },
});
