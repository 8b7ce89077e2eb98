import { dataOf } from "@paddock/sdk";
import { define } from "../../command.ts";

const shown = (value: unknown) =>
  value === undefined
    ? ""
    : Array.isArray(value)
      ? value.join(",") || "none"
      : typeof value === "object"
        ? JSON.stringify(value)
        : String(value);

export const policyShow = define({
  usage: "policy show",
  summary: "Show the organization's rules, and the operator's above them",
  isDefault: true,
  examples: ["policy show"],
  async run(context) {
    const { api, terminal } = context;
    const organization: Record<string, unknown> = await dataOf(
      api.GET("/v1/orgs/{orgId}/policy", { params: await context.org() }),
    );
    const operator: Record<string, unknown> = await dataOf(api.GET("/v1/ceilings"));
    if (terminal.json) return terminal.result({ organization, operator });
    terminal.table(
      Object.keys({ ...organization, ...operator }).sort(),
      {
        rule: (rule) => rule,
        organization: (rule) => shown(organization[rule]),
        operator: (rule) => shown(operator[rule]),
      },
      "There are no rules. See: agent cloud policy set --help",
    );
  },
});
