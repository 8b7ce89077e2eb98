import { limits, modelIdPattern, PaddockError } from "@paddock/contract";
import type { Json } from "../json.ts";

/** A provider's own framing around any request, and its preamble for tools or structured output. */
const framingTokens = 256;
const toolPreambleTokens = 1024;
/** A built-in tool such as a browser brings a long description of its own. */
const builtInToolTokens = 8192;

/** Fields that decide the cost. Some servers read field names without regard to case. */
const pricedField = /^(model|messages|input|tools|stream|stream_options|n|best_of|service_tier|max_\w*tokens)$/iu;

const reasons = {
  state: "it refers to something stored at the provider, where all workspaces share one account",
  cost: "the router cannot bound or meter its cost",
};

export const unsupported = (name: string, why: keyof typeof reasons) =>
  new PaddockError("unsupported_feature", `${name.slice(0, 80)} is not allowed through Paddock: ${reasons[why]}.`);

/** What a request can cost at worst, gathered as an adapter reads it. */
export class Demand {
  readonly model: string;
  /** A token is at least a byte, so the body's length bounds its text. */
  inputTokens: number;
  /** The input can be as long as the model's window, whatever the body's size. */
  fillsContext = false;
  /** The request holds many inputs, each with a window of its own. */
  isBatch = false;
  /** The feature that makes the cost impossible to bound, if there is one. */
  unboundedBy: string | undefined;
  hasImageByUrl = false;
  mayWriteLongCache = false;
  askedOutputTokens: number | undefined;
  usefulOutputTokens: number = limits.usefulOutputTokens;
  /** How many answers are asked for, each up to the output limit. */
  answers = 1;
  /** Output that is billed beyond the limit, such as rejected predictions. */
  extraOutputTokens = 0;
  tier = "default";
  /** Stored things that the request refers to, which the workspace must own. */
  readonly storedIds: string[] = [];
  #hasPreamble = false;
  #outwardBy: string | undefined;

  constructor(body: Json, byteLength: number) {
    if (typeof body.model !== "string" || !modelIdPattern.test(body.model)) {
      throw new PaddockError("invalid_request", "model: must be the id of a model. GET /v1/models lists them.");
    }
    if (body.stream != null && typeof body.stream !== "boolean")
      throw new PaddockError("invalid_request", "stream: must be true or false.");
    for (const name in body) {
      if (pricedField.test(name) && !/^[a-z_]+$/.test(name))
        throw new PaddockError("invalid_request", `${name.slice(0, 80)}: must be in lower case.`);
    }
    this.model = body.model;
    this.inputTokens = byteLength + framingTokens;
  }

  /** The feature by which the provider would reach the internet for the workspace, if there is one. */
  get reachesOutBy(): string | undefined {
    return this.hasImageByUrl ? "An image given by URL" : this.#outwardBy;
  }

  /** What the provider fetches has no bound on its cost either. */
  reachOut(feature: string): void {
    this.#outwardBy = this.unboundedBy = feature;
  }

  /** An image costs its tokens, not the length of its encoding. */
  addImage(tokens: number, encodedLength: number): void {
    this.inputTokens += tokens - encodedLength;
  }

  addTool({ builtIn = false } = {}): void {
    this.inputTokens += (this.#hasPreamble ? 0 : toolPreambleTokens) + (builtIn ? builtInToolTokens : 0);
    this.#hasPreamble = true;
  }
}

export function refuseFields(body: Json, fields: Record<string, keyof typeof reasons>): void {
  for (const name in fields) {
    const value = body[name];
    const isUsed = value != null && value !== false && !(Array.isArray(value) && value.length === 0);
    if (isUsed) throw unsupported(name, fields[name] as keyof typeof reasons);
  }
}

export function wholeNumber(
  body: Json,
  name: string,
  least: number,
  most = Number.MAX_SAFE_INTEGER,
): number | undefined {
  const value = body[name];
  if (value == null) return undefined;
  if (typeof value === "number" && Number.isInteger(value) && value >= least && value <= most) return value;
  const range = most === Number.MAX_SAFE_INTEGER ? `of at least ${least}` : `from ${least} to ${most}`;
  throw new PaddockError("invalid_request", `${name}: must be a whole number ${range}.`);
}
