import type { IncomingHttpHeaders, ServerHttp2Stream } from "node:http2";
import type { Socket } from "node:net";
import type { EgressMode } from "@paddock/contract";
import { type Destination, formatDestination, parseDestination, routeFromWorkspace } from "@paddock/egress";
import { guestLimits, reasonHeader, routerHost, splice } from "@paddock/tunnel";
import type { GatewayDependencies } from "./dependencies.ts";
import { dial } from "./dial.ts";
import type { Routers } from "./routers.ts";

interface Refusal {
  status: number;
  reason: string;
}

function readDestination(headers: IncomingHttpHeaders): Destination | undefined {
  try {
    return headers[":method"] === "CONNECT"
      ? parseDestination(decodeURIComponent(headers[":authority"] ?? ""))
      : undefined;
  } catch {
    return undefined;
  }
}

const isRouter = ({ host, port }: Destination) => host === routerHost && port === 80;
const isOpen = (stream: ServerHttp2Stream) => !stream.destroyed && !stream.closed;

function refuse(stream: ServerHttp2Stream, { status, reason }: Refusal): void {
  if (!isOpen(stream)) return;
  stream.respond({ ":status": status, [reasonHeader]: encodeURIComponent(reason) }, { endStream: true });
}

/** One guest's connections to the world. */
export class Outward {
  readonly #routers: Routers;
  readonly #deps: GatewayDependencies;
  /** Counted until the look-up and the dial are over too, so cancelling a stream frees nothing early. */
  readonly #connections = new Map<ServerHttp2Stream, Destination>();
  #mode: EgressMode;

  constructor(mode: EgressMode, routers: Routers, deps: GatewayDependencies) {
    this.#mode = mode;
    this.#routers = routers;
    this.#deps = deps;
  }

  /** Also cuts the connections that the mode forbids. */
  setMode(mode: EgressMode): void {
    this.#mode = mode;
    if (mode !== "none") return;
    for (const [stream, destination] of this.#connections)
      if (!isRouter(destination)) stream.destroy(new Error("Forbidden"));
  }

  carry(stream: ServerHttp2Stream, headers: IncomingHttpHeaders): void {
    const destination = readDestination(headers);
    if (!destination) refuse(stream, { status: 400, reason: "That is not a host name or an address." });
    else if (this.#connections.size >= guestLimits.connectionsAtOnce) {
      refuse(stream, {
        status: 429,
        reason: `This workspace has ${guestLimits.connectionsAtOnce} connections open already.`,
      });
    } else {
      this.#connections.set(stream, destination);
      this.#serve(stream, destination)
        .catch(() => stream.destroy(new Error("Failed")))
        .finally(() => this.#connections.delete(stream));
    }
  }

  async #serve(stream: ServerHttp2Stream, destination: Destination): Promise<void> {
    const closed = new Promise((resolve) => stream.on("close", resolve));
    const result = await this.#connect(destination);
    if ("reason" in result) return refuse(stream, result);
    if (!isOpen(stream) || result.destroyed) {
      result.destroy();
      throw new Error("Closed while connecting");
    }
    stream.respond({ ":status": 200 });
    splice(result, stream);
    await closed;
  }

  async #connect(destination: Destination): Promise<Socket | Refusal> {
    if (isRouter(destination))
      return (await this.#routers.connect()) ?? { status: 503, reason: "No model router is running." };
    const route = await routeFromWorkspace(destination, this.#mode, this.#deps);
    if (route.verdict !== "allowed") return { status: route.verdict === "refused" ? 403 : 502, reason: route.reason };
    return dial(route.addresses, route.port).catch(({ code }) => ({
      status: 502,
      reason: `${formatDestination(destination)} cannot be reached (${code === "ABORT_ERR" ? "no answer" : code}).`,
    }));
  }
}
