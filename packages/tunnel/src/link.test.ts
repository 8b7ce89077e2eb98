import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import { buffer } from "node:stream/consumers";
import { expect, onTestFinished, test } from "vitest";
import { WebSocket, WebSocketServer } from "ws";
import { closeServer, onLoopback } from "#test/http.ts";
import { openLink, webSocketOptions } from "./link.ts";

function echo(stream) {
  stream.respond({ ":status": 200 });
  stream.pipe(stream);
}

/** The gateway's end of a link, and the guest's socket with nothing on it yet. */
async function dialled() {
  const server = createServer();
  const accepted = once(new WebSocketServer({ server, ...webSocketOptions }), "connection");
  const socket = new WebSocket(`ws://127.0.0.1:${await onLoopback(server)}`, webSocketOptions).on("error", () => {});
  const [[gatewaySocket]] = await Promise.all([accepted, once(socket, "open")]);
  onTestFinished(() => {
    socket.terminate();
    closeServer(server);
  });
  return {
    socket,
    inward: openLink(
      gatewaySocket.on("error", () => {}),
      "gateway",
      echo,
    ),
  };
}

const post = (session, data) =>
  session
    .request({ ":method": "POST" })
    .on("error", () => {})
    .end(data);

test("streams that nobody reads block no other, in either direction", async () => {
  const { socket, inward } = await dialled();
  const outward = openLink(socket, "guest", echo);
  const data = randomBytes(4_000_000);
  const stalled = [inward, outward].flatMap((session) => Array.from({ length: 12 }, () => post(session, data)));
  for (const session of [inward, outward]) expect((await buffer(post(session, data))).equals(data)).toBe(true);
  expect(stalled.filter((stream) => stream.writableFinished)).toEqual([]);
});

test.each([
  ["text", "hello"],
  ["an unknown session", Buffer.of(9, 1)],
  ["what is not HTTP/2", Buffer.alloc(100, 1)],
  ["a message past the limit", Buffer.alloc(webSocketOptions.maxPayload + 1, 1)],
])("a guest that sends %s loses its tunnel", async (_, message) => {
  const { socket, inward } = await dialled();
  socket.send(message);
  await expect.poll(() => inward.destroyed).toBe(true);
});
