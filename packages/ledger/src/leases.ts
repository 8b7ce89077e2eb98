import { type HoldId, limits } from "@paddock/contract";
import type { Db } from "@paddock/db";
import type { Logger } from "pino";
import { renewHolds } from "./holds.ts";

const checkEveryMs = 1_000;
const renewAfterMs = limits.holdLeaseMs / 3;
/** Early enough that a call is over before Postgres, on its own clock, lets the hold expire. */
const giveUpAfterMs = limits.holdLeaseMs * 0.75;

/** Keeps holds alive while their calls run, and tells a call to end when that can no longer be done. */
export class Leases {
  readonly #db: Db;
  readonly #log: Logger;
  readonly #leases = new Map<HoldId, { renewedAt: number; onLost: () => void }>();
  readonly #timer = setInterval(() => void this.#check(), checkEveryMs).unref();
  #renewing = false;

  constructor(db: Db, log: Logger) {
    this.#db = db;
    this.#log = log;
  }

  keep(id: HoldId, onLost: () => void): void {
    this.#leases.set(id, { renewedAt: performance.now(), onLost });
  }

  drop(id: HoldId): void {
    this.#leases.delete(id);
  }

  close(): void {
    clearInterval(this.#timer);
  }

  async #check(): Promise<void> {
    const now = performance.now();
    const due: HoldId[] = [];
    for (const [id, { renewedAt, onLost }] of this.#leases) {
      if (now - renewedAt > giveUpAfterMs) {
        this.#leases.delete(id);
        onLost();
      } else if (now - renewedAt > renewAfterMs) due.push(id);
    }
    if (due.length === 0 || this.#renewing) return;
    this.#renewing = true;
    try {
      for (const id of await renewHolds(this.#db, due)) {
        const lease = this.#leases.get(id);
        if (lease) lease.renewedAt = now;
      }
    } catch (err) {
      this.#log.warn({ err }, "could not renew holds");
    } finally {
      this.#renewing = false;
    }
  }
}
