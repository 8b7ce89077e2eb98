import { allPages } from "@paddock/sdk";
import { define } from "../../command.ts";
import type { Context } from "../../context.ts";
import { findWebhook } from "./list.ts";

export const latestDeliveries = ({ api }: Context, path: { webhookId: string }) =>
  allPages((query) => api.GET("/v1/webhooks/{webhookId}/deliveries", { params: { path, query } }), 100);

export const webhookLog = define({
  usage: "webhook log <webhook>",
  summary: "List a webhook's latest 100 deliveries",
  examples: ["webhook log https://example.com"],
  async run(context, [wanted = ""]) {
    context.terminal.table(
      await latestDeliveries(context, await findWebhook(context, wanted)),
      {
        at: (d) => d.createdAt,
        event: (d) => d.eventType,
        status: (d) => d.status,
        attempts: (d) => d.attempts,
        result: (d) => d.lastResult,
      },
      "Nothing has been sent yet.",
    );
  },
});
