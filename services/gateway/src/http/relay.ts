// Carries HTTP/1 between a guest's connection and the one that was dialled for it, a request at a time, so that
// every Host is checked and stand-ins can be swapped. When either connection ends, so does the other.
import { Agent, createServer, type IncomingMessage, type ServerResponse, request as send } from "node:http";
import type { Socket } from "node:net";
import type { Duplex } from "node:stream";
import { limits } from "@paddock/contract";
import { asRefusal, Refusal } from "../refusal.ts";
import { passReply, passUpgrade, refusalText } from "./reply.ts";
import { type Checks, type Prepared, prepare } from "./request.ts";

export function relayHttp(
  client: Duplex,
  server: Socket | Refusal,
  checks: Checks & { onRefusal(refusal: Refusal): void },
): void {
  const agent = new Agent({ keepAlive: true, maxSockets: 1 });
  let turn: Promise<unknown> = Promise.resolve();
  let waiting = 0;
  let isUpgraded = false;

  if (!(server instanceof Refusal)) {
    server.allowHalfOpen = false;
    agent.createConnection = () => server.resume();
    server.on("close", () => isUpgraded || turn.then(() => client.end()));
  }

  function forward(request: IncomingMessage, { method, target, headers }: Prepared, answer: (error: unknown) => void) {
    if (server instanceof Refusal) throw server;
    if (server.destroyed) return void client.destroy();
    const outgoing = send({
      agent,
      method,
      path: target,
      headers: headers.flat(),
      setHost: false,
      maxHeaderSize: limits.httpHeaderBytes,
    });
    outgoing.on("error", ({ code }: NodeJS.ErrnoException) => {
      // A client tries again by itself when a connection that it was reusing turns out to be closed.
      if (outgoing.reusedSocket && code === "ECONNRESET") client.destroy();
      else answer(new Refusal(502, `${checks.host} gave no proper answer (${code}).`));
    });
    return request.pipe(outgoing);
  }

  /** Resolves when the request has been answered, so that the next is judged by the rules of its own time. */
  async function serve(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const ended = new Promise((resolve) => response.on("close", resolve));
    function fail(error: unknown): void {
      const refusal = asRefusal(error);
      if (response.headersSent) return;
      checks.onRefusal(refusal);
      const body = refusalText(refusal);
      response
        .writeHead(refusal.status, {
          "content-type": "text/plain; charset=utf-8",
          "content-length": Buffer.byteLength(body),
          connection: "close",
        })
        .end(body);
    }
    try {
      const prepared = await prepare(request, checks);
      forward(request, prepared, fail)?.on("response", (reply) => passReply(reply, response, prepared).catch(fail));
    } catch (error) {
      fail(error);
    }
    await ended;
  }

  async function upgrade(request: IncomingMessage, head: Buffer): Promise<void> {
    function fail(error: unknown): void {
      const refusal = asRefusal(error);
      checks.onRefusal(refusal);
      client.resume().end(`HTTP/1.1 ${refusal.status} Refused\r\nconnection: close\r\n\r\n${refusalText(refusal)}`);
    }
    try {
      const prepared = await prepare(request, checks);
      isUpgraded = true;
      forward(request, prepared, fail)
        ?.on("upgrade", (reply, socket, rest) =>
          passUpgrade(reply, client, prepared, { socket, fromClient: head, fromServer: rest }),
        )
        .on("response", (reply) => passUpgrade(reply, client, prepared).catch(fail));
    } catch (error) {
      fail(error);
    }
  }

  function enqueue(work: () => Promise<void>): void {
    if (++waiting > limits.pipelinedRequests) client.destroy();
    else turn = turn.then(work).finally(() => waiting--);
  }

  const parser = createServer({
    keepAliveTimeout: 0,
    requireHostHeader: false,
    maxHeaderSize: limits.httpHeaderBytes,
    // Any other upgrade, such as to HTTP/2, would hide later requests' hosts. It is served as the plain request that it also is.
    shouldUpgradeCallback: ({ headers }) => headers.upgrade?.toLowerCase() === "websocket",
  });
  Object.assign(parser, { httpAllowHalfOpen: true })
    .on("request", (request, response) => enqueue(() => serve(request, response)))
    .on("upgrade", (request, _socket, head) => enqueue(() => upgrade(request, head)))
    .emit("connection", client);
}
