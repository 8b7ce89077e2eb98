import { define, yes } from "../../command.ts";

export const templateDelete = define<{ yes?: boolean }>({
  usage: "template delete <template>",
  summary: "Delete a template and its variables",
  options: [yes()],
  examples: ["template delete app"],
  async run(context, [wanted = ""], options) {
    const template = await context.template(wanted);
    const { name } = template;
    await context.terminal.confirm(options.yes, `the template ${name} and its variables`, name);
    const path = { ...(await context.org()).path, name };
    await context.api.DELETE("/v1/orgs/{orgId}/templates/{name}", { params: { path } });
    context.terminal.result(template, `Deleted ${name}.`);
  },
});
