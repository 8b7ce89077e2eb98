import { dataOf, type Schemas } from "@paddock/sdk";
import { define, option } from "../../command.ts";
import { segment } from "../../context.ts";
import { misuse } from "../../failures.ts";

type Protocol = Schemas["Provider"]["protocol"];

const makersUrls = new Map([
  ["openai", "https://api.openai.com/v1"],
  ["anthropic", "https://api.anthropic.com"],
]);

const free = {
  patterns: ["*"],
  inputUsdPerMTok: "0",
  outputUsdPerMTok: "0",
  searchUsdPerK: "0",
  contextTokens: 1_000_000,
  maxOutputTokens: 128_000,
};

export const providerSet = define<{
  protocol?: Protocol;
  baseUrl?: string;
  key: boolean;
  free?: boolean;
  catalogue?: boolean;
}>({
  usage: "provider set <name>",
  summary: "Add or change a model provider (operator). Its key is read from a prompt or standard input",
  options: [
    option("--protocol <protocol>", "anthropic for a provider of that name, else openai").choices([
      "openai",
      "anthropic",
    ]),
    option("--base-url <url>", "what its own SDK takes; known for openai and anthropic"),
    option("--no-key", "it needs none"),
    option("--free", "charge nothing for any model that has no price"),
    option("--catalogue", "use the built-in prices of the protocol's maker; the default for openai and anthropic"),
  ],
  examples: [
    "provider set anthropic",
    "provider set openai < key.txt",
    "provider set ollama --base-url http://127.0.0.1:11434/v1 --no-key --free",
  ],
  async run({ api, terminal }, [name = ""], options) {
    const old = (await dataOf(api.GET("/v1/providers"))).items.find((provider) => provider.name === name);
    const baseUrl = options.baseUrl ?? old?.baseUrl ?? makersUrls.get(name);
    if (!baseUrl) throw misuse(`Give the address of ${name} with --base-url.`);
    const apiKey = options.key ? (await terminal.secret(`API key for ${name}`)).trim() : "";
    if (options.key && !apiKey) throw misuse("Give the key on standard input, or add --no-key.");
    const body = {
      protocol: options.protocol ?? old?.protocol ?? (name === "anthropic" ? name : "openai"),
      baseUrl,
      apiKey,
      catalogue: options.catalogue ?? old?.catalogue ?? (makersUrls.has(name) && !options.free),
      fallback: options.free ? free : undefined,
    };
    const provider = await dataOf(
      api.PUT("/v1/providers/{name}", { params: { path: { name: segment(name, "a name") } }, body }),
    );
    const isPriced = provider.catalogue || provider.fallback || provider.models.length > 0;
    const next = isPriced
      ? []
      : [`It serves no model until one has a price: agent cloud price set ${name} MODEL --input USD --output USD`];
    terminal.result(provider, `The provider ${name} is at ${provider.baseUrl}.`, ...next);
  },
});
