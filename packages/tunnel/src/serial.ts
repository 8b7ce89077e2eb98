import { EventEmitter, once } from "node:events";
import { Duplex, type Writable } from "node:stream";
import { decodeFrames, encodeFrame, FrameError } from "./frames.ts";
import { pingEveryMs } from "./protocol.ts";

const numberBytes = 4;
const pieceBytes = 32 * 1024;
const unsentBytes = 4 << 20;

/**
 * Carries one connection at a time over a serial port, which cannot itself be closed and opened again. Every frame
 * begins with its connection's number, so whatever is still in flight from an earlier one is known and dropped.
 */
export class SerialLine {
  readonly #output: Writable;
  readonly #stalledMs: number;
  readonly #changes = new EventEmitter();
  #number = 0;
  #connection: Duplex | undefined;

  /** A connection that is not read for `stalledMs` is cut, since the next one is waiting behind its bytes. */
  constructor(output: Writable, stalledMs = 3 * pingEveryMs) {
    this.#output = output;
    this.#stalledMs = stalledMs;
  }

  /** Begins a connection, and cuts the one before. The other end learns of it with its first bytes. */
  dial(): Duplex {
    return this.#open(this.#number + 1);
  }

  /** Reads the port until it ends. Only the end that answers gives `onDialled`. */
  async listen(input: AsyncIterable<Buffer>, onDialled?: (connection: Duplex) => void): Promise<void> {
    try {
      for await (const { kind, data } of decodeFrames(input)) {
        if (data.length < numberBytes) throw new FrameError("A frame on the serial port has no number");
        const number = data.readUInt32BE();
        if (onDialled && kind === "input" && number > this.#number) {
          if (this.#output.writableLength > unsentBytes) throw new FrameError("The other end dials but does not read");
          onDialled(this.#open(number));
        }
        const connection = this.#connection;
        if (!connection || number !== this.#number) continue;
        if (kind !== "input") this.#close(connection);
        else if (!connection.push(data.subarray(numberBytes))) {
          const signal = AbortSignal.timeout(this.#stalledMs);
          await once(this.#changes, "room", { signal }).catch(() => connection.destroy());
        }
      }
    } finally {
      this.#connection?.destroy();
    }
  }

  #open(number: number): Duplex {
    this.#connection?.destroy();
    const connection: Duplex = new Duplex({
      allowHalfOpen: false,
      read: () => this.#changes.emit("room"),
      write: (chunk: Buffer, _, done) => {
        if (connection !== this.#connection || chunk.length === 0) return done();
        const frames: Buffer[] = [];
        for (let at = 0; at < chunk.length; at += pieceBytes)
          frames.push(this.#frame("input", chunk.subarray(at, at + pieceBytes)));
        this.#output.write(Buffer.concat(frames), done);
      },
      final: (done) => {
        this.#close(connection);
        done();
      },
      destroy: (error, done) => {
        this.#close(connection);
        done(error);
      },
    });
    this.#number = number;
    this.#connection = connection;
    return connection;
  }

  #close(connection: Duplex): void {
    if (connection !== this.#connection) return;
    this.#connection = undefined;
    this.#output.write(this.#frame("end", Buffer.alloc(0)));
    if (!connection.destroyed) connection.push(null);
    this.#changes.emit("room");
  }

  #frame(kind: "input" | "end", piece: Buffer): Buffer {
    const number = Buffer.alloc(numberBytes);
    number.writeUInt32BE(this.#number);
    return encodeFrame({ kind, data: Buffer.concat([number, piece]) });
  }
}
