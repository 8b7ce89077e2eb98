import { dataOf } from "@paddock/sdk";
import { define, option } from "../../command.ts";
import { describeBudget, thresholdsOption } from "./create.ts";
import { findBudget } from "./list.ts";

export const budgetSet = define<{ limit?: string; hard?: boolean; alertOnly?: boolean; thresholds?: number[] }>({
  usage: "budget set <budget>",
  summary: "Change a budget",
  options: [
    option("--limit <credits>", "the most to spend in a period"),
    option("--hard", "refuse what would pass the limit").conflicts("alertOnly"),
    option("--alert-only", "alert, but refuse nothing"),
    thresholdsOption(),
  ],
  examples: ["budget set monthly --limit 8000"],
  async run(context, [name = ""], { limit, hard, alertOnly, thresholds }) {
    const path = { budgetId: (await findBudget(context, name)).id };
    const body = { limit, thresholds, hard: alertOnly ? false : hard };
    const budget = await dataOf(context.api.PATCH("/v1/budgets/{budgetId}", { params: { path }, body }));
    context.terminal.result(budget, describeBudget(budget));
  },
});
