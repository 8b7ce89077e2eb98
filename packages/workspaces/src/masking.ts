const keyPrefix = "pdk_model_";
const keyDigits = 64;

/**
 * Stars out secret values in a stream, byte for byte, so that its numbering holds. It keeps back only what could be
 * the start of one.
 */
export class Masker {
  /** No value is longer, so a reader that goes back this far has seen the start of any. */
  readonly longestBytes: number;
  readonly #values: { text: Buffer; bytes: number }[];
  #kept: Buffer = Buffer.alloc(0);
  /** How many of the kept bytes, and of those still to come, belong to a value that has been found. */
  #hiddenBytes = 0;

  constructor(values: string[]) {
    this.#values = [
      ...values.map((value) => ({ text: Buffer.from(value), bytes: Buffer.byteLength(value) })),
      { text: Buffer.from(keyPrefix), bytes: keyPrefix.length + keyDigits },
    ];
    this.longestBytes = this.#values.reduce((most, { bytes }) => Math.max(most, bytes), 0);
  }

  push(chunk: Buffer): Buffer {
    const bytes = Buffer.concat([this.#kept, chunk]);
    const shown = Buffer.from(bytes);
    let [safe, hiddenUntil] = [bytes.length, 0];
    const hide = (from: number, until: number) => {
      shown.fill("*", from, Math.min(until, shown.length));
      hiddenUntil = Math.max(hiddenUntil, until);
    };
    hide(0, this.#hiddenBytes);
    const found: [number, number][] = [];
    for (const { text, bytes: length } of this.#values) {
      for (let at = bytes.indexOf(text); at >= 0; at = bytes.indexOf(text, at + 1)) found.push([at, at + length]);
      const first = text.subarray(0, 1);
      let at = bytes.indexOf(first, Math.max(0, bytes.length - text.length + 1));
      while (at >= 0 && at < safe && text.compare(bytes, at, bytes.length, 0, bytes.length - at) !== 0)
        at = bytes.indexOf(first, at + 1);
      if (at >= 0) safe = Math.min(safe, at);
    }
    for (const [from, until] of found) if (from < safe) hide(from, until);
    this.#kept = bytes.subarray(safe);
    this.#hiddenBytes = Math.max(0, hiddenUntil - safe);
    return shown.subarray(0, safe);
  }

  /** What was kept back, once nothing more can follow it. */
  flush(): Buffer {
    const kept = this.#kept;
    const shown = Buffer.from(kept).fill("*", 0, Math.min(this.#hiddenBytes, kept.length));
    for (const { text, bytes } of this.#values) {
      for (let at = kept.indexOf(text); at >= 0; at = kept.indexOf(text, at + 1))
        shown.fill("*", at, Math.min(at + bytes, kept.length));
    }
    this.#kept = Buffer.alloc(0);
    this.#hiddenBytes = 0;
    return shown;
  }
}
