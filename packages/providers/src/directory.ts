import { matchesGlob, type OutputLimitField, type Protocol } from "@paddock/contract";
import type { Db } from "@paddock/db";
import type { Vault } from "@paddock/vault";
import { LRUCache } from "lru-cache";
import type { Terms } from "./pricing.ts";
import { fallbackOf, keyPlace, type PriceList, readProviders } from "./store.ts";

export interface Upstream {
  name: string;
  protocol: Protocol;
  origin: string;
  basePath: string;
  apiKey: string;
  /** Whether it is the protocol's maker, as opposed to a compatible server. */
  isMaker: boolean;
  outputLimitField: OutputLimitField | null;
  priceVersion: number;
  prices: PriceList;
}

export interface Offer {
  upstream: Upstream;
  terms: Terms;
  isFallback: boolean;
}

/** The operator's own prices come first, then the catalogue's, then a fallback. */
const finders: ((prices: PriceList, model: string) => Terms | undefined)[] = [
  (prices, model) => prices.models.find(({ id }) => id === model),
  (prices, model) => {
    const listed = prices.catalogue?.models.find(({ pattern }) => new RegExp(pattern, "i").test(model));
    // An override also covers the model's dated names.
    return prices.models.find(({ id }) => id === listed?.id) ?? listed;
  },
  (prices, model) =>
    fallbackOf(prices)?.patterns.some((glob) => matchesGlob(glob, model)) ? fallbackOf(prices) : undefined,
];

/** A router's view of the providers, with their keys in clear. */
export class Directory {
  readonly #db: Db;
  readonly #vault: Vault;
  readonly #offers = new LRUCache<string, Offer>({ max: 2000 });
  #upstreams: Upstream[] = [];
  #versions = "";

  constructor(db: Db, vault: Vault) {
    this.#db = db;
    this.#vault = vault;
  }

  async reload(): Promise<void> {
    const current = await this.#db.selectFrom("providers").select("priceVersion").orderBy("name").execute();
    if (current.map(({ priceVersion }) => priceVersion).join() === this.#versions) return;
    const upstreams = (await readProviders(this.#db)).map(async ({ baseUrl, sealedApiKey, catalogue, ...provider }) => {
      const { origin, pathname, hostname } = new URL(baseUrl);
      return {
        ...provider,
        origin,
        basePath: pathname.replace(/\/$/, ""),
        apiKey: await this.#vault.unseal(this.#db, keyPlace(provider.name), sealedApiKey),
        isMaker: catalogue || /(^|\.)(openai|anthropic|openai\.azure)\.com$/.test(hostname),
      };
    });
    this.#upstreams = await Promise.all(upstreams);
    this.#versions = this.#upstreams.map(({ priceVersion }) => priceVersion).join();
    this.#offers.clear();
  }

  /** Where two providers offer a model on the same footing, the first by name has it. */
  find(protocol: Protocol, model: string): Offer | undefined {
    const key = `${protocol} ${model}`;
    const known = this.#offers.get(key);
    if (known) return known;
    for (const finder of finders) {
      for (const upstream of this.upstreams(protocol)) {
        const terms = finder(upstream.prices, model);
        if (!terms) continue;
        const offer = { upstream, terms, isFallback: finder === finders.at(-1) };
        this.#offers.set(key, offer);
        return offer;
      }
    }
    return undefined;
  }

  upstreams(protocol?: Protocol): Upstream[] {
    return this.#upstreams.filter((upstream) => !protocol || upstream.protocol === protocol);
  }
}
