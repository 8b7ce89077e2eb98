import type { Readable, Writable } from "node:stream";

export type OutputKind = "stdout" | "stderr";

/** What joins a command to the daemon: pipes, or a terminal. */
export interface Wiring {
  isTerminal: boolean;
  /** The command's standard input, output and error. */
  ends: number[];
  input: Writable;
  outputs: [OutputKind, Readable][];
  /** Called once the command has its ends, or has failed to start. */
  onSpawned(): void;
  /** Called after the command's exit. Resolves when all that it wrote has been read. */
  drain(): Promise<void>;
}
