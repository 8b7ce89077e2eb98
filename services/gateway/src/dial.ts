import { once } from "node:events";
import { connect, type Socket } from "node:net";
import { pinnedTo } from "@paddock/egress";

const connectWithinMs = 10_000;

/** Connects to one of exactly these addresses. */
export async function dial(addresses: string[], port: number): Promise<Socket> {
  const socket = connect({ ...pinnedTo(addresses), port, allowHalfOpen: true, noDelay: true, keepAlive: true });
  try {
    await once(
      socket.on("error", () => {}),
      "connect",
      { signal: AbortSignal.timeout(connectWithinMs) },
    );
    return socket;
  } catch (error) {
    socket.destroy();
    throw error;
  }
}
