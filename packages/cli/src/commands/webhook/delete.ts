import { define, yes } from "../../command.ts";
import { findWebhook } from "./list.ts";

export const webhookDelete = define<{ yes?: boolean }>({
  usage: "webhook delete <webhook>",
  summary: "Delete a webhook and its delivery log",
  options: [yes()],
  examples: ["webhook delete https://example.com --yes"],
  async run(context, [wanted = ""], { yes }) {
    const path = await findWebhook(context, wanted);
    await context.terminal.confirm(yes, `the webhook ${wanted}`, wanted);
    await context.api.DELETE("/v1/webhooks/{webhookId}", { params: { path } });
    context.terminal.result({ id: path.webhookId }, `Deleted the webhook ${wanted}.`);
  },
});
