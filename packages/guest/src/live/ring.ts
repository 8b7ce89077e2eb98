import type { OutputKind } from "../wiring.ts";

/** The latest output, numbered by byte across both streams. Its memory is fixed, however the output is cut up. */
export class Ring {
  readonly #bytes: Buffer;
  /** For each byte, whether it is of stderr. Untouched pages cost nothing. */
  readonly #marks: Buffer;
  #hasMarks = false;
  #end = 0;

  constructor(capacity: number) {
    this.#bytes = Buffer.alloc(capacity);
    this.#marks = Buffer.alloc(capacity);
  }

  /** The number of the oldest byte that is kept. */
  get start(): number {
    return Math.max(0, this.#end - this.#bytes.length);
  }

  get end(): number {
    return this.#end;
  }

  append(kind: OutputKind, chunk: Buffer): void {
    this.#hasMarks ||= kind === "stderr";
    for (let done = 0; done < chunk.length; ) {
      const at = this.#end % this.#bytes.length;
      const length = chunk.copy(this.#bytes, at, done);
      if (this.#hasMarks) this.#marks.fill(Number(kind === "stderr"), at, at + length);
      done += length;
      this.#end += length;
    }
  }

  /** A copy of the bytes of one kind that begin at `position`, which must be kept. */
  read(position: number, mostBytes: number): { kind: OutputKind; data: Buffer } {
    const at = position % this.#bytes.length;
    const marks = this.#marks.subarray(at, at + Math.min(mostBytes, this.#end - position));
    const change = this.#hasMarks ? marks.indexOf(marks[0] ? 0 : 1) : -1;
    const data = Buffer.from(this.#bytes.subarray(at, at + (change < 0 ? marks.length : change)));
    return { kind: marks[0] ? "stderr" : "stdout", data };
  }

  tail(mostBytes: number): Buffer {
    const length = Math.min(mostBytes, this.#end - this.start);
    const at = (this.#end - length) % this.#bytes.length;
    return Buffer.concat([this.#bytes.subarray(at), this.#bytes], length);
  }
}
