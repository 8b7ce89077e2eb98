import { randomInt } from "node:crypto";
import { readdirSync } from "node:fs";
import { connect } from "node:net";
import { join } from "node:path";
import { type Transport, webSocketOptions } from "@paddock/tunnel";
import { WebSocket } from "ws";

/** Returns a function that opens a new WebSocket to a gateway. */
export function dialler(transport: Transport): () => WebSocket {
  if ("url" in transport) {
    const url = new URL(transport.url);
    if (url.pathname === "/") url.pathname = "/tunnel";
    return () => new WebSocket(url, { ...webSocketOptions, ca: transport.authority });
  }
  return () => {
    const names = readdirSync(transport.socketFolder);
    const path = join(transport.socketFolder, names[randomInt(names.length)] ?? "");
    return new WebSocket("ws://gateway/tunnel", { ...webSocketOptions, createConnection: () => connect(path) });
  };
}
