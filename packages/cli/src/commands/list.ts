import { define } from "../command.ts";

export const list = define({
  usage: "list",
  summary: "List workspaces, newest first",
  examples: ["list", "list --json"],
  async run(context) {
    context.terminal.table(
      await context.workspaces(),
      {
        name: (w) => w.name,
        status: (w) => (w.quarantinedAt ? `${w.status} (quarantined)` : w.status),
        size: (w) => w.size,
        isolation: (w) => w.isolation,
        id: (w) => w.id,
      },
      "No workspaces yet. Make one with: agent cloud create demo",
    );
  },
});
