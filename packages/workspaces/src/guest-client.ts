import type { ReplicaId, RunId } from "@paddock/contract";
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
    { runId, gatewayId, url }: TunnelAddress,
    { method, path, body, signal }: GuestRequest,
  ): Promise<Dispatcher.ResponseData> {
    return this.#agent.request({
      origin: url,
      path: `/runs/${runId}${path}`,
      method,
      headers: { authorization: `Bearer ${await signServiceCall(this.#vault, `${gatewayId} ${runId}`)}` },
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

  close(): Promise<void> {
    return this.#agent.destroy();
  }
}
