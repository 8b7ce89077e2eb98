import type { Socket } from "node:net";
import type { Readable } from "node:stream";
import { type Opening, readOpening } from "@paddock/egress";

/** How long the rest of an opening is awaited, once it has begun. */
const patienceMs = 5_000;

/**
 * Reads the client's first bytes until they tell what the connection is, and passes none of them on. A server that
 * speaks first is an SSH server or something unknown. Both sides are left paused.
 */
export function awaitOpening(
  client: Readable,
  server: Socket,
): Promise<{ opening: Opening | { kind: "empty" }; head: Buffer }> {
  return new Promise((resolve) => {
    let head = Buffer.alloc(0);
    let timer: NodeJS.Timeout | undefined;

    function finish(opening: Opening | { kind: "empty" }): void {
      clearTimeout(timer);
      client.pause().off("data", fromClient).off("end", giveUp).off("close", giveUp);
      server.pause().off("data", fromServer).off("end", serverEnded).off("close", serverEnded);
      resolve({ opening, head });
    }
    function fromClient(chunk: Buffer): void {
      head = Buffer.concat([head, chunk]);
      const opening = readOpening(head);
      if (opening) finish(opening);
      else timer ??= setTimeout(giveUp, patienceMs);
    }
    function fromServer(chunk: Buffer): void {
      finish({ kind: chunk.toString("latin1", 0, 4) === "SSH-" ? "ssh" : "unknown" });
      server.unshift(chunk);
    }
    const giveUp = () => finish({ kind: head.length > 0 ? "unknown" : "empty" });
    const serverEnded = () => finish({ kind: "unknown" });

    client.on("data", fromClient).on("end", giveUp).on("close", giveUp);
    server.on("data", fromServer).on("end", serverEnded).on("close", serverEnded);
  });
}
