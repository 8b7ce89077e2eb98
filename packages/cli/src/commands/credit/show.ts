import { dataOf } from "@paddock/sdk";
import { define } from "../../command.ts";

export const creditShow = define({
  usage: "credit show",
  summary: "Show the organization's balance, in credits of one US cent",
  examples: ["credit show"],
  async run(context) {
    const params = await context.org();
    const [balance, settings] = await Promise.all([
      dataOf(context.api.GET("/v1/orgs/{orgId}/balance", { params })),
      dataOf(context.api.GET("/v1/orgs/{orgId}/billing", { params })),
    ]);
    context.terminal.fields(
      { ...balance, ...settings },
      {
        balance: (row) => row.balance,
        held: (row) => row.held,
        available: (row) => row.available,
        "low-balance alert": (row) => row.lowBalance,
        "monthly refill": (row) => row.monthlyRefill,
        "hosted tools": (row) => (row.unboundedRequests ? "on" : "off"),
      },
    );
  },
});
