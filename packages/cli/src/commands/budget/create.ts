import { dataOf, type Schemas } from "@paddock/sdk";
import { define, option, wholeNumber } from "../../command.ts";
import { findMember } from "../member/find.ts";

interface Options {
  limit: string;
  period: Schemas["Budget"]["period"];
  alertOnly?: boolean;
  thresholds?: number[];
  workspace?: string;
  member?: string;
}

export const thresholdsOption = () =>
  option("--thresholds <percentages>", "when to alert, such as 50,80,100").argParser((text) =>
    text.split(",").map((part) => wholeNumber(part.trim())),
  );

export const describeBudget = ({ name, hard, limit, period, spent }: Schemas["Budget"]) =>
  `The budget ${name} ${hard ? "stops spending at" : "only alerts, toward"} ${limit} credits ${period === "total" ? "in total" : `a ${period}`}. Spent so far: ${spent}.`;

export const budgetCreate = define<Options>({
  usage: "budget create <name>",
  summary: "Create a budget for the organization, a member or a workspace",
  options: [
    option("--limit <credits>", "the most to spend in a period").makeOptionMandatory(),
    option("--period <period>", "in UTC").choices(["day", "week", "month", "total"]).default("month"),
    option("--alert-only", "alert, but refuse nothing"),
    thresholdsOption(),
    option("--workspace <workspace>", "count this workspace alone").conflicts("member"),
    option("--member <member>", "count this member's workspaces alone"),
  ],
  examples: [
    "budget create monthly --limit 5000",
    "budget create demo-daily --limit 200 --period day --workspace demo",
  ],
  async run(context, [name = ""], { limit, period, alertOnly, thresholds, workspace, member }) {
    const workspaceId = workspace === undefined ? null : (await context.workspace(workspace)).id;
    const memberId = member === undefined ? null : (await findMember(context, member)).id;
    const body = { name, limit, period, hard: !alertOnly, thresholds, workspaceId, memberId };
    const budget = await dataOf(context.api.POST("/v1/orgs/{orgId}/budgets", { params: await context.org(), body }));
    context.terminal.result(budget, describeBudget(budget));
  },
});
