import { define, option } from "../../command.ts";
import { misuse } from "../../failures.ts";
import { creditShow } from "./show.ts";

const orNull = (text: string | undefined) => (text === "none" ? null : text);

export const creditSet = define<{ lowBalance?: string; monthlyRefill?: string; hostedTools?: string }>({
  usage: "credit set",
  summary: "Change the low-balance alert, the monthly refill, or whether hosted tools are allowed",
  options: [
    option("--low-balance <credits>", "alert below this; none means a tenth of the balance after the last grant"),
    option("--monthly-refill <credits>", "top the balance up to this each month, or none (operator)"),
    option("--hosted-tools <state>", "allow requests whose cost has no bound (operator)").choices(["on", "off"]),
  ],
  examples: ["credit set --low-balance 500", "credit set --monthly-refill 20000 --org research"],
  async run(context, args, { lowBalance, monthlyRefill, hostedTools }) {
    if (!lowBalance && !monthlyRefill && !hostedTools)
      throw misuse("Give --low-balance, --monthly-refill or --hosted-tools.");
    const unboundedRequests = hostedTools ? hostedTools === "on" : undefined;
    const body = { lowBalance: orNull(lowBalance), monthlyRefill: orNull(monthlyRefill), unboundedRequests };
    await context.api.PATCH("/v1/orgs/{orgId}/billing", { params: await context.org(), body });
    await creditShow.run(context, args, {} as never);
  },
});
