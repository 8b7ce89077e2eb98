import { define } from "../../command.ts";
import { segment } from "../../context.ts";

export const priceUnset = define({
  usage: "price unset <provider> <model>",
  summary: "Remove a price that was set, so that the built-in one applies if there is one (operator)",
  examples: ["price unset anthropic claude-opus-5-6"],
  async run({ api, terminal }, [name = "", model = ""]) {
    const path = { name: segment(name, "a provider"), model: segment(model, "a model") };
    await api.DELETE("/v1/providers/{name}/prices/{model}", { params: { path } });
    terminal.result({ provider: name, id: model }, `Removed the price of ${model}.`);
  },
});
