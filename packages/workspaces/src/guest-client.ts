import { request as send } from "node:http";
import type { Socket } from "node:net";
import { limits, type ReplicaId, type RunId } from "@paddock/contract";
import { type Database, type Db, now } from "@paddock/db";
import { signServiceCall } from "@paddock/replicas";
import type { Vault } from "@paddock/vault";
import { Agent, type Dispatcher } from "undici";

export interface TunnelAddress {
  runId: RunId;
  gatewayId: ReplicaId;
  url: string;
}

/** Where a run's tunnel ends, if a live gateway holds it. */
export function locateTunnel(db: Db, runId: RunId): Promise<TunnelAddress | undefined> {
  return db
    .selectFrom("runs")
    .innerJoin("replicas", "replicas.id", "runs.gatewayId")
    .select(["runs.id as runId", "replicas.id as gatewayId", "url"])
    .where("runs.id", "=", runId)
    .where("finishedAt", "is", null)
    .where("expiresAt", ">", now)
    .executeTakeFirst();
}

export interface GuestRequest {
  method: "GET" | "PUT" | "POST" | "DELETE";
  path: string;
  body?: object;
  signal: AbortSignal;
}

export interface GuestDependencies {
  database: Database;
  vault: Vault;
  guests: Pick<GuestClient, "send" | "request">;
}

/** Sends requests to guests, through the gateway that holds each one's tunnel. */
export class GuestClient {
  readonly #vault: Vault;
  // Each caller sets its own deadline.
  readonly #agent = new Agent({ headersTimeout: 0, bodyTimeout: 0 });

  constructor(vault: Vault) {
    this.#vault = vault;
  }

  /** The reply's body is the guest's word: read no more of it than is needed. */
  async request(
    address: TunnelAddress,
    { method, path, body, signal }: GuestRequest,
  ): Promise<Dispatcher.ResponseData> {
    return this.#agent.request({
      origin: address.url,
      path: `/runs/${address.runId}${path}`,
      method,
      headers: await this.#credential(address),
      body: body ? JSON.stringify(body) : null,
      signal,
    });
  }

  /** For requests whose answer is a status alone. */
  async send(address: TunnelAddress, request: GuestRequest): Promise<number> {
    const { statusCode, body } = await this.request(address, request);
    await body.dump({ limit: 1024 });
    return statusCode;
  }

  /** Opens a stream in both directions, or gives the status with which that was refused. */
  async open(address: TunnelAddress, path: string): Promise<Socket | number> {
    const headers = { ...(await this.#credential(address)), connection: "upgrade", upgrade: "paddock-stream" };
    const options = { method: "POST", headers, agent: false, timeout: limits.guestWaitMs };
    return new Promise((resolve, reject) => {
      const call = send(`${address.url}/runs/${address.runId}${path}`, options);
      call.on("upgrade", (_, socket: Socket, rest) => {
        socket.allowHalfOpen = true;
        socket.unshift(rest);
        resolve(
          socket
            .setTimeout(0)
            .setNoDelay()
            .on("error", () => {}),
        );
      });
      call.on("response", (reply) => resolve(reply.resume().statusCode ?? 502));
      call.on("timeout", () => call.destroy(new Error("The guest did not answer"))).on("error", reject);
      call.end();
    });
  }

  close(): Promise<void> {
    return this.#agent.destroy();
  }

  async #credential({ gatewayId, runId }: TunnelAddress) {
    return { authorization: `Bearer ${await signServiceCall(this.#vault, `${gatewayId} ${runId}`)}` };
  }
}

/** The body of a GET, or nothing for a 404. */
export async function readAnswer(
  guests: GuestDependencies["guests"],
  tunnel: TunnelAddress,
  path: string,
  mostBytes: number,
): Promise<Buffer | undefined> {
  const signal = AbortSignal.timeout(limits.stopGraceMs);
  const { statusCode, body } = await guests.request(tunnel, { method: "GET", path, signal });
  const chunks: Buffer[] = [];
  let bytes = 0;
  for await (const chunk of body) {
    bytes += chunk.length;
    if (bytes > mostBytes) throw new Error("The guest sent more than was asked for");
    chunks.push(chunk);
  }
  if (statusCode === 200) return Buffer.concat(chunks);
  if (statusCode === 404) return undefined;
  throw new Error(`The guest answered ${statusCode}`);
}
