import { dataOf } from "@paddock/sdk";
import { define, option, wholeNumber } from "../../command.ts";
import { segment } from "../../context.ts";

interface Options {
  input: string;
  output: string;
  cacheRead?: string;
  cacheWrite?: string;
  cacheWriteLong?: string;
  context?: number;
  maxOutput?: number;
}

export const priceSet = define<Options>({
  usage: "price set <provider> <model>",
  summary: "Give a model one flat price, in dollars for a million tokens (operator). Tiers can be set through the API",
  options: [
    option("--input <usd>", "for input").makeOptionMandatory(),
    option("--output <usd>", "for output").makeOptionMandatory(),
    option("--cache-read <usd>", "for input read from the cache"),
    option("--cache-write <usd>", "for input written to the cache"),
    option("--cache-write-long <usd>", "for input written to the cache for an hour or more"),
    option("--context <tokens>", "its context window (default: as listed, or 1000000)").argParser(wholeNumber),
    option("--max-output <tokens>", "its longest answer (default: as listed, or 128000)").argParser(wholeNumber),
  ],
  examples: [
    "price set anthropic claude-opus-5-6 --input 5 --output 25",
    "price set vllm llama --input 0 --output 0 --context 32768",
  ],
  async run({ api, terminal }, [name = "", model = ""], options) {
    const listed = (await dataOf(api.GET("/v1/prices"))).items.find(
      ({ provider, id }) => provider === name && id === model,
    );
    const body = {
      inputUsdPerMTok: options.input,
      outputUsdPerMTok: options.output,
      cacheReadUsdPerMTok: options.cacheRead,
      cacheWriteUsdPerMTok: options.cacheWrite,
      cacheWriteLongUsdPerMTok: options.cacheWriteLong,
      contextTokens: options.context ?? listed?.contextTokens ?? 1_000_000,
      maxOutputTokens: options.maxOutput ?? listed?.maxOutputTokens ?? 128_000,
    };
    const path = { name: segment(name, "a provider"), model: segment(model, "a model") };
    const price = await dataOf(api.PUT("/v1/providers/{name}/prices/{model}", { params: { path }, body }));
    terminal.result(
      price,
      `${model} costs $${price.inputUsdPerMTok} in and $${price.outputUsdPerMTok} out for a million tokens.`,
    );
  },
});
