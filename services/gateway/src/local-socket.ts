import { once } from "node:events";
import { chmodSync, readdirSync, rmSync } from "node:fs";
import { createServer } from "node:http";
import { connect } from "node:net";
import { join } from "node:path";
import { socketFolder } from "@paddock/host";
import type { Service } from "@paddock/replicas";
import { webSocketOptions } from "@paddock/tunnel";
import { type WebSocket, WebSocketServer } from "ws";

const mostConnections = 20_000;

/** A gateway that was killed leaves its socket, which would cost guests a failed dial. */
async function removeIfDead(path: string): Promise<void> {
  const probe = connect(path);
  await once(probe, "connect").catch(({ code }) => code === "ECONNREFUSED" && rmSync(path, { force: true }));
  probe.destroy();
}

/** Takes WebSockets from this host's machines, which have the folder mounted and no network. */
export async function listenForGuests(
  folder: string,
  name: string,
  onSocket: (socket: WebSocket) => void,
): Promise<Service> {
  const shortFolder = socketFolder(folder);
  await Promise.all(readdirSync(folder).map((other) => removeIfDead(join(shortFolder, other))));

  const server = createServer(
    { headersTimeout: 5_000, requestTimeout: 5_000, connectionsCheckingInterval: 5_000 },
    (_, response) => {
      response.writeHead(426, { connection: "close" }).end();
    },
  );
  server.maxConnections = mostConnections;
  const sockets = new WebSocketServer({ server, path: "/tunnel", autoPong: false, ...webSocketOptions });
  sockets.on("connection", onSocket).on("error", () => {});
  const path = join(shortFolder, `${name}.sock`);
  await once(server.listen(path), "listening");
  // The state directory keeps other users out; this lets in the account that machines run as.
  chmodSync(path, 0o666);
  return {
    async stop() {
      server.close();
      server.closeAllConnections();
      for (const socket of sockets.clients) socket.terminate();
    },
  };
}
