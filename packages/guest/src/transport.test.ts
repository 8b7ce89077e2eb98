import { once } from "node:events";
import { createServer } from "node:https";
import { certifyHost, createAuthority } from "@paddock/egress";
import { expect, onTestFinished, test } from "vitest";
import { WebSocketServer } from "ws";
import { closeServer, onLoopback } from "#test/http.ts";
import { dialler } from "./transport.ts";

test("a gateway on a network is dialled at /tunnel, and only if its certificate chains to the given authority", async () => {
  const [authority, other] = await Promise.all([createAuthority("ours"), createAuthority("another")]);
  const server = createServer(await certifyHost(authority, "localhost"));
  new WebSocketServer({ server }).on("connection", (socket, { url }) => socket.close(4000, url));
  const url = `wss://localhost:${await onLoopback(server)}`;
  onTestFinished(() => closeServer(server));

  const [, path] = await once(dialler({ url, authority: authority.cert })(), "close");
  expect(String(path)).toBe("/tunnel");
  for (const transport of [{ url }, { url, authority: other.cert }])
    await expect(once(dialler(transport)(), "open")).rejects.toThrow(/certificate/);
});
