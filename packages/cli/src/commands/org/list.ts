import { allPages } from "@paddock/sdk";
import { define } from "../../command.ts";

export const orgList = define({
  usage: "org list",
  summary: "List your organizations",
  examples: ["org list"],
  async run(context) {
    const orgs = await allPages((query) => context.api.GET("/v1/orgs", { params: { query } }));
    const { orgId } = (await context.org()).path;
    context.terminal.table(
      orgs.map((org) => ({ ...org, current: org.id === orgId })),
      { name: (o) => o.name, role: (o) => o.role, id: (o) => o.id, current: (o) => (o.current ? "yes" : "") },
      "You belong to no organization.",
    );
  },
});
