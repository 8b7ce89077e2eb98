import { closeSync, constants, openSync, readSync, writeSync } from "node:fs";
import { createRequire } from "node:module";
import { Writable } from "node:stream";
import { ReadStream } from "node:tty";
import type { TerminalSize } from "@paddock/contract/attach";
import { giveToUser } from "./home.ts";
import type { Wiring } from "./wiring.ts";

/** node-pty's binding, which is beside the daemon in the payload. */
interface Binding {
  open(cols: number, rows: number): { master: number; slave: number; pty: string };
  resize(fd: number, cols: number, rows: number): void;
}

const binding = (): Binding => createRequire(process.argv[1] ?? "")("./pty.node");

/** The binding opens these without close-on-exec, so whoever starts a process must close them in it. */
export const inheritedFds = new Set<number>();

const fullRetryMs = 5;
const lastBytes = 1 << 20;

/** Node's own writes to a terminal block, and a program that is not reading would then stall the daemon. */
function inputTo(master: number): Writable {
  const input: Writable = new Writable({
    write: function attempt(chunk: Buffer, encoding, done) {
      let written = 0;
      try {
        if (!input.destroyed) written = writeSync(master, chunk);
      } catch (error) {
        if ((error as NodeJS.ErrnoException).code !== "EAGAIN") return done();
      }
      if (written === chunk.length || input.destroyed) done();
      else setTimeout(attempt, written > 0 ? 0 : fullRetryMs, chunk.subarray(written), encoding, done);
    },
  });
  return input.on("error", () => {});
}

export function terminalWiring({ cols, rows }: TerminalSize): Wiring & { resize(size: TerminalSize): void } {
  const { master, slave: nonBlocking, pty } = binding().open(cols, rows);
  // Kept open to the end: when the last copy closes, Node takes a short read for the end of the output.
  const slave = openSync(pty, constants.O_RDWR | constants.O_NOCTTY);
  closeSync(nonBlocking);
  giveToUser(slave);
  inheritedFds.add(master);
  const output = new ReadStream(master).on("error", () => {});
  const input = inputTo(master);
  return {
    isTerminal: true,
    ends: [slave, slave, slave],
    input,
    outputs: [["stdout", output]],
    onSpawned() {},
    resize(size) {
      if (!output.destroyed) binding().resize(master, size.cols, size.rows);
    },
    async drain() {
      while (output.read() !== null);
      try {
        for (let total = 0; total < lastBytes && !output.destroyed; ) {
          const space = Buffer.alloc(4096);
          const length = readSync(master, space);
          if (length === 0) break;
          output.emit("data", space.subarray(0, length));
          total += length;
        }
      } catch {
        // Nothing more is waiting.
      }
      input.destroy();
      output.destroy();
      inheritedFds.delete(master);
      closeSync(slave);
    },
  };
}
