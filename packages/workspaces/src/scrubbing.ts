// Whatever is stored from a guest passes through here first.
import type { Db } from "@paddock/db";
import { type Echo, echoesOf, hideEchoes } from "@paddock/egress";
import type { Vault } from "@paddock/vault";
import { openDeployKey } from "./keys.ts";
import { Masker } from "./masking.ts";
import type { Owner } from "./records.ts";
import { openSecrets } from "./secrets/store.ts";
import { openVariables, type Variables } from "./variables.ts";

/** Shorter values are words such as `true`, and hiding them would garble the text and hide nothing. */
const leastInText = 6;
const leastInHost = 12;
/** A value of several lines is also hidden a line at a time, for this many lines in all. */
const mostLines = 300;

/** Replaces each secret value with its name in brackets. */
export class Scrubber {
  readonly #inText: Echo[];
  readonly #inHosts: Echo[];

  constructor(values: Variables) {
    const lines: Variables = values.flatMap(([name, value]) =>
      value.includes("\n") ? value.split("\n", mostLines).map((line): [string, string] => [name, line.trim()]) : [],
    );
    const pieces = [...values, ...lines.slice(0, mostLines)].map(([name, real]) => ({ real, shown: `[${name}]` }));
    this.#inText = pieces
      .filter(({ real }) => real.length >= leastInText)
      .flatMap(({ real, shown }) => echoesOf(real, shown));
    // A value that is itself a host's name is there to be connected to.
    this.#inHosts = pieces
      .filter(({ real }) => real.length >= leastInHost && real.length <= 253 && !/^([a-z0-9-]+\.)+[a-z]+$/.test(real))
      .map(({ real, shown }) => ({ real: real.toLowerCase(), shown }));
  }

  text(text: string): string {
    return hideEchoes(text, this.#inText).replace(/pdk_model_[0-9a-f]+/g, "[PADDOCK_MODEL_KEY]");
  }

  /** For output that is passed on as it comes. */
  masker(): Masker {
    return new Masker(this.#inText.map(({ real }) => real));
  }

  /** For a normalized host, or a sentence about one. */
  host(text: string): string {
    return hideEchoes(text, this.#inHosts);
  }
}

export async function scrubberOf(db: Db, vault: Vault, owner: Owner): Promise<Scrubber> {
  const secrets = (await openSecrets(db, vault, [owner])).get(owner.id) ?? [];
  const { privateKey } = await openDeployKey(db, vault, owner);
  const brokered: Variables = secrets.map(({ name, value }) => [name, value]);
  return new Scrubber([["deploy key", privateKey], ...(await openVariables(db, vault, owner)), ...brokered]);
}
