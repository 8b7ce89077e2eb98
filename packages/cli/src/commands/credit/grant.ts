import { dataOf } from "@paddock/sdk";
import { define } from "../../command.ts";

export const creditGrant = define({
  usage: "credit grant <credits>",
  summary: "Add credit to an organization (operator)",
  examples: ["credit grant 5000", "credit grant 250.5 --org research"],
  async run(context, [amount = ""]) {
    const result = await dataOf(
      context.api.POST("/v1/orgs/{orgId}/credits", { params: await context.org(), body: { amount } }),
    );
    context.terminal.result(result, `Granted ${amount} credits. The balance is ${result.balance}.`);
  },
});
