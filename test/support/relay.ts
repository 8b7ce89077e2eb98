import { connect, createServer } from "node:net";
import { onLoopback } from "./http.ts";

/** A TCP relay to a loopback URL, whose connections can be cut. The target may change. */
export async function startRelay(url) {
  const sockets = new Set();
  const server = createServer((near) => {
    const far = connect(new URL(relay.target).port, "127.0.0.1");
    for (const [from, to] of [
      [near, far],
      [far, near],
    ]) {
      sockets.add(from.setNoDelay());
      from.on("error", () => to.destroy()).on("close", () => sockets.delete(from));
      from.pipe(to);
    }
  });
  const relay = {
    target: url,
    url: `http://127.0.0.1:${await onLoopback(server)}`,
    cut() {
      for (const socket of sockets) socket.destroy(new Error("cut"));
    },
    close() {
      relay.cut();
      server.close();
    },
  };
  return relay;
}
