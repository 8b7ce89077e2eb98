import { define, yes } from "../../command.ts";
import { findBudget } from "./list.ts";

export const budgetDelete = define<{ yes?: boolean }>({
  usage: "budget delete <budget>",
  summary: "Delete a budget",
  options: [yes()],
  examples: ["budget delete monthly --yes"],
  async run(context, [wanted = ""], { yes }) {
    const { id, name } = await findBudget(context, wanted);
    await context.terminal.confirm(yes, `the budget ${name}`, name);
    await context.api.DELETE("/v1/budgets/{budgetId}", { params: { path: { budgetId: id } } });
    context.terminal.result({ id, name }, `Deleted the budget ${name}.`);
  },
});
