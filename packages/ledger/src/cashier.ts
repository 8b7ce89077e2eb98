import { setImmediate as nextTurn, setTimeout as sleep } from "node:timers/promises";
import { type HoldId, limits, PaddockError } from "@paddock/contract";
import type { Db } from "@paddock/db";
import type { Logger } from "pino";
import { type HoldRequest, type Payer, placeHolds, release, type Verdict } from "./holds.ts";
import { Leases } from "./leases.ts";
import { Settlements } from "./settlements.ts";

interface Waiting {
  payer: Payer;
  request: HoldRequest;
  resolve(verdict: Verdict): void;
  reject(error: unknown): void;
}

const mostPerBatch = 500;
const answerWithinMs = 5_000;
const busyRetryMs = 40;

/** A router's side of the ledger. Requests that arrive together share one round trip and one commit. */
export class Cashier {
  readonly settlements: Settlements;
  readonly leases: Leases;
  readonly #db: Db;
  readonly #waiting: Waiting[] = [];
  #asking = false;

  constructor(db: Db, log: Logger) {
    this.#db = db;
    this.settlements = new Settlements(db, log);
    this.leases = new Leases(db, log);
  }

  /** Resolves once the hold is committed or refused. Where other holds are in the way, it keeps asking for a while. */
  async hold(payer: Payer, request: HoldRequest, isWanted: () => boolean = () => true): Promise<Verdict> {
    const giveUpAt = performance.now() + limits.holdWaitMs;
    for (;;) {
      const verdict = await new Promise<Verdict>((resolve, reject) => {
        this.#waiting.push({ payer, request, resolve, reject });
        if (!this.#asking) void this.#ask();
      });
      if (verdict.verdict !== "busy" || performance.now() > giveUpAt || !isWanted()) return verdict;
      await sleep(busyRetryMs);
    }
  }

  async close(): Promise<void> {
    this.leases.close();
    await this.settlements.close();
  }

  async #ask(): Promise<void> {
    this.#asking = true;
    while (this.#waiting.length > 0) {
      // Whatever else has reached the sockets joins this batch.
      await nextTurn();
      await this.#askFor(this.#waiting.splice(0, mostPerBatch));
    }
    this.#asking = false;
  }

  async #askFor(batch: Waiting[]): Promise<void> {
    const payers = [...Map.groupBy(batch, ({ payer }) => payer.runId).values()].map((group) => {
      const { orgId, workspaceId, memberId, runId } = (group[0] as Waiting).payer;
      return { orgId, workspaceId, memberId, runId, machine: false, requests: group.map(({ request }) => request) };
    });
    // The second try covers a connection that died in the pool, or a commit whose answer was lost.
    const answer = placeHolds(this.#db, payers).catch(() => placeHolds(this.#db, payers));
    const late = Promise.withResolvers<never>();
    const timer = setTimeout(() => late.reject(new Error("The ledger did not answer in time")), answerWithinMs);
    try {
      const verdicts = new Map<HoldId, Verdict>(
        (await Promise.race([answer, late.promise])).map((row) => [row.holdId, row]),
      );
      for (const { request, resolve } of batch) resolve(verdicts.get(request.id) as Verdict);
    } catch (cause) {
      const error = new PaddockError("unavailable", "The ledger cannot be reached, so the provider was not called.", {
        cause,
      });
      for (const { reject } of [...batch, ...this.#waiting.splice(0)]) reject(error);
      // The holds may have been committed all the same, and must not be left to expire at an estimate.
      const giveBack = () => {
        for (const { payer, request } of batch) void this.settlements.add(release(request.id, payer.orgId));
      };
      answer.then(giveBack, giveBack);
    } finally {
      clearTimeout(timer);
    }
  }
}
