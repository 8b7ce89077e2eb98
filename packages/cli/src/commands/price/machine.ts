import { dataOf } from "@paddock/sdk";
import { define } from "../../command.ts";
import { segment } from "../../context.ts";
import { misuse } from "../../failures.ts";

export const priceMachine = define({
  usage: "price machine [size] [credits]",
  summary: "List what a minute of machine time costs, or set it for a size (operator)",
  examples: ["price machine", "price machine large 0.5"],
  async run({ api, terminal }, [size, creditsPerMinute]) {
    if (size !== undefined) {
      if (creditsPerMinute === undefined) throw misuse("Give the credits for a minute after the size.");
      await api.PUT("/v1/machine-prices/{size}", {
        params: { path: { size: segment(size, "a size") } },
        body: { creditsPerMinute },
      });
    }
    const { items } = await dataOf(api.GET("/v1/machine-prices"));
    terminal.table(items, { size: (p) => p.size, "credits a minute": (p) => p.creditsPerMinute }, "No sizes.");
  },
});
