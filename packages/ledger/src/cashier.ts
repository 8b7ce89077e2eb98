import { setTimeout as sleep } from "node:timers/promises";
import { type HoldId, limits, PaddockError } from "@paddock/contract";
import { type Database, type Executor, outageWords } from "@paddock/db";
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

const fairBatch = 12;
const mostPerBatch = 500;
const answerWithinMs = 5_000;
const busyRetryMs = 40;

export const noLedger = (cause: unknown) =>
  new PaddockError("unavailable", `The ledger ${outageWords(cause)}, so the provider was not called.`, { cause });

/** A router's side of the ledger. Requests that arrive together share one round trip and one commit. */
export class Cashier {
  readonly settlements: Settlements;
  readonly leases: Leases;
  readonly #db: Executor;
  readonly #waiting: Waiting[] = [];
  #asking = false;
  #turn: NodeJS.Immediate | undefined;

  constructor(database: Database, log: Logger) {
    this.#db = database.openLine();
    this.settlements = new Settlements(database.openLine(), log);
    this.leases = new Leases(database.system, log);
  }

  /** Resolves once the hold is committed or refused. Where other holds are in the way, it keeps asking for a while. */
  async hold(payer: Payer, request: HoldRequest, isWanted: () => boolean = () => true): Promise<Verdict> {
    const giveUpAt = performance.now() + limits.holdWaitMs;
    for (;;) {
      const verdict = await new Promise<Verdict>((resolve, reject) => {
        this.#waiting.push({ payer, request, resolve, reject });
        this.#schedule();
      });
      if (verdict.verdict !== "busy" || performance.now() > giveUpAt || !isWanted()) return verdict;
      await sleep(busyRetryMs);
    }
  }

  async close(): Promise<void> {
    this.leases.close();
    await this.settlements.close();
  }

  /** A small batch waits for whatever else has reached the sockets. A fair one goes now, and Postgres works meanwhile. */
  #schedule(): void {
    if (this.#asking || this.#waiting.length === 0) return;
    if (this.#waiting.length >= fairBatch) void this.#ask();
    else this.#turn ??= setImmediate(() => this.#ask());
  }

  async #ask(): Promise<void> {
    clearImmediate(this.#turn);
    this.#turn = undefined;
    this.#asking = true;
    await this.#askFor(this.#waiting.splice(0, mostPerBatch));
    this.#asking = false;
    this.#schedule();
  }

  async #askFor(batch: Waiting[]): Promise<void> {
    const payers = [...Map.groupBy(batch, ({ payer }) => payer.runId).values()].map((group) => {
      const { orgId, workspaceId, memberId, runId } = (group[0] as Waiting).payer;
      return { orgId, workspaceId, memberId, runId, machine: false, requests: group.map(({ request }) => request) };
    });
    // The second try covers a connection that died in the pool, or a commit whose answer was lost.
    const answer = placeHolds(this.#db, payers, { isFirstTry: true }).catch(() => placeHolds(this.#db, payers));
    const late = Promise.withResolvers<never>();
    const timer = setTimeout(() => late.reject(new Error("The ledger did not answer in time")), answerWithinMs);
    try {
      const verdicts = new Map<HoldId, Verdict>(
        (await Promise.race([answer, late.promise])).map((row) => [row.holdId, row]),
      );
      for (const { request, resolve } of batch) resolve(verdicts.get(request.id) as Verdict);
    } catch (cause) {
      const error = noLedger(cause);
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
