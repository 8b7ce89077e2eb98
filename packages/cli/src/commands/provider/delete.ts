import { define, yes } from "../../command.ts";
import { segment } from "../../context.ts";

export const providerDelete = define<{ yes?: boolean }>({
  usage: "provider delete <name>",
  summary: "Remove a provider, its key and its prices (operator)",
  options: [yes()],
  examples: ["provider delete ollama --yes"],
  async run({ api, terminal }, [name = ""], { yes }) {
    await terminal.confirm(yes, `the provider ${name}`, name);
    await api.DELETE("/v1/providers/{name}", { params: { path: { name: segment(name, "a name") } } });
    terminal.result({ name }, `Deleted the provider ${name}.`);
  },
});
