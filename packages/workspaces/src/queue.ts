// Redis carries only "look at this workspace". Whatever it loses, the sweep finds in Postgres.
import type { WorkspaceId } from "@paddock/contract";
import { lockConnections } from "@paddock/db";
import { Queue, Worker } from "bullmq";
import { Redis, type RedisOptions } from "ioredis";
import type { Logger } from "pino";

export interface QueueSettings {
  redisUrl: string;
  /** Keeps installations that share a Redis apart. */
  installationId: string;
}

const queueName = "reconcile";
const prefixOf = ({ installationId }: QueueSettings) => `paddock-${installationId}`;

function connect({ redisUrl }: QueueSettings, log: Logger, options: RedisOptions): Redis {
  let isUp = true;
  return new Redis(redisUrl, { retryStrategy: () => 500, ...options })
    .on("ready", () => {
      isUp = true;
    })
    .on("error", (err) => {
      if (isUp) log.warn({ err }, "Redis cannot be reached; starts and stops wait for it");
      isUp = false;
    });
}

export class Wakeups {
  readonly #redis: Redis;
  readonly #queue: Queue<{ id: WorkspaceId }>;

  constructor(settings: QueueSettings, log: Logger) {
    this.#redis = connect(settings, log, { enableOfflineQueue: false });
    this.#queue = new Queue(queueName, {
      connection: this.#redis,
      prefix: prefixOf(settings),
      defaultJobOptions: { removeOnComplete: true, removeOnFail: true },
      streams: { events: { maxLen: 100 } },
    });
    this.#queue.on("error", () => {});
  }

  get isConnected(): boolean {
    return this.#redis.status === "ready";
  }

  /** Never waits and never fails. A wake-up that comes while the workspace is being reconciled is kept for afterwards. */
  wake(id: WorkspaceId): void {
    this.#queue.add(queueName, { id }, { deduplication: { id, keepLastIfActive: true } }).catch(() => {});
  }

  async close(): Promise<void> {
    await this.#queue.close();
    this.#redis.disconnect();
  }
}

/** Returns the way to stop, which waits for the work under way. */
export function consumeWakeups(
  settings: QueueSettings,
  log: Logger,
  onWake: (id: WorkspaceId) => Promise<void>,
): () => Promise<void> {
  const redis = connect(settings, log, { maxRetriesPerRequest: null });
  const running = new Set<Promise<void>>();
  const worker = new Worker<{ id: WorkspaceId }>(
    queueName,
    ({ data }) => {
      const work = onWake(data.id).finally(() => running.delete(work));
      running.add(work);
      return work;
    },
    // A dead worker's job blocks its workspace until it is seen to have stalled, so that is looked for often.
    {
      connection: redis,
      prefix: prefixOf(settings),
      concurrency: lockConnections,
      lockDuration: 4_000,
      stalledInterval: 2_000,
      maxStalledCount: 100,
    },
  );
  worker.on("error", () => {});
  return async () => {
    await worker.close(redis.status !== "ready");
    await Promise.allSettled(running);
    redis.disconnect();
  };
}
