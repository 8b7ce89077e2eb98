import {
  type HoldId,
  limits,
  type Micros,
  type OrgId,
  type RunId,
  type UserId,
  type WorkspaceId,
} from "@paddock/contract";
import { type Db, type Executor, runStatement, sql } from "@paddock/db";
import { estimateCharge } from "./estimate.ts";

export interface Payer {
  orgId: OrgId;
  workspaceId: WorkspaceId;
  /** The workspace's owner. */
  memberId: UserId;
  runId: RunId;
}

export interface HoldRequest {
  /** Chosen by the caller, so that asking again is safe. */
  id: HoldId;
  /** The worst case as asked for. */
  want: Micros;
  /** The least that is of use. */
  floor: Micros;
  provider: string;
  model: string;
  prices: object;
  fallbackPrice: boolean;
  /** The bound on input, its cost, and the price of a million output tokens: what an estimate is made of. */
  inputTokens: number;
  inputCost: Micros;
  outputPrice: Micros;
  unbounded: boolean;
}

export interface Verdict {
  holdId: HoldId;
  /** `busy`: only other holds are in the way. `exhausted`: it would not fit even alone. */
  verdict: "held" | "busy" | "exhausted" | "dead_key" | "unbounded_off";
  granted: Micros;
  /** The tightest limit, and what it leaves. */
  boundBy: "cap" | "balance" | "budget";
  budgetName: string | null;
  room: Micros;
  /** What that limit holds for machine time, which `room` leaves out. */
  forMachines: Micros;
}

export interface Settlement {
  id: HoldId;
  orgId: OrgId;
  /** False gives the hold back and records no usage. */
  billable: boolean;
  cost: Micros;
  estimated: boolean;
  /** Those of the hold if absent. */
  prices?: object;
  inputTokens: number;
  cacheReadTokens: number;
  cacheWriteTokens: number;
  outputTokens: number;
  searches: number;
}

const noTokens = { inputTokens: 0, cacheReadTokens: 0, cacheWriteTokens: 0, outputTokens: 0, searches: 0 };

export const charge = (id: HoldId, orgId: OrgId, cost: Micros): Settlement => ({
  id,
  orgId,
  billable: true,
  cost,
  estimated: false,
  ...noTokens,
});

export const release = (id: HoldId, orgId: OrgId): Settlement => ({ ...charge(id, orgId, 0n), billable: false });

const holdStatement = `
  select hold_id as "holdId", verdict, granted, bound_by as "boundBy", budget_name as "budgetName", room,
    for_machines as "forMachines"
  from ledger_hold($1::text::jsonb, ${limits.holdLeaseMs}, $2)`;

/** These are within the cap, or prices, and so exact as doubles. A replacer would slow JSON.stringify severalfold. */
const inNumbers = (request: HoldRequest) => ({
  ...request,
  want: Number(request.want),
  floor: Number(request.floor),
  inputCost: Number(request.inputCost),
  outputPrice: Number(request.outputPrice),
});

/** Unless `isFirstTry`, a request that has a hold already is given that one. */
export function placeHolds(
  db: Executor,
  batch: (Payer & { machine: boolean; requests: HoldRequest[] })[],
  { isFirstTry = false } = {},
): Promise<Verdict[]> {
  // Every batch locks its organizations in the same order.
  const inOrder = batch.toSorted((a, b) => Number(a.orgId > b.orgId) - Number(a.orgId < b.orgId));
  const plain = inOrder.map((payer) => ({ ...payer, requests: payer.requests.map(inNumbers) }));
  return runStatement<Verdict>(db, holdStatement, [JSON.stringify(plain), !isFirstTry]);
}

/** Postgres reads row literals far faster than JSON. They hold only our own ids and numbers, so need no quoting. */
export async function settleHolds(db: Executor, settlements: Settlement[]): Promise<void> {
  if (settlements.length === 0) return;
  const prices = [...new Set(settlements.map((each) => each.prices))].filter(Boolean);
  const rows = settlements.map((s) => {
    const tokens = `${s.inputTokens},${s.cacheReadTokens},${s.cacheWriteTokens},${s.outputTokens},${s.searches}`;
    return `"(${s.id},${s.orgId},${s.cost},${s.billable},${s.estimated},${s.prices ? prices.indexOf(s.prices) : ""},${tokens})"`;
  });
  // In one order, so that two batches with the same holds cannot deadlock.
  await runStatement(db, "select ledger_settle($1::text::ledger_settlement[], $2::text::jsonb)", [
    `{${rows.sort()}}`,
    JSON.stringify(prices),
  ]);
}

/** Returns the ids that were renewed. It skips locked rows, which are being settled, so it cannot deadlock. */
export async function renewHolds(db: Db, ids: HoldId[]): Promise<HoldId[]> {
  const { rows } = await sql<{ id: HoldId }>`
    update holds set expires_at = ledger_now() + ${limits.holdLeaseMs} * interval '1 millisecond'
    where id in (select id from holds where id = any (${ids}::text[]) and expires_at > ledger_now() for update skip locked)
    returning id`.execute(db);
  return rows.map(({ id }) => id);
}

/** Settles, at the estimate, the holds whose router has stopped renewing them. */
export async function expireHolds(db: Db): Promise<number> {
  const holds = await db
    .selectFrom("holds")
    .selectAll()
    .where("expiresAt", "<", sql<Date>`ledger_now()`)
    .limit(5000)
    .execute();
  const settlements = holds.map((hold) => {
    const elapsedMs = Number(hold.expiresAt) - Number(hold.createdAt);
    return estimateCharge({ ...hold, inputTokens: Number(hold.inputTokens) }, { elapsedMs, outputTokensSeen: 0 });
  });
  await settleHolds(db, settlements);
  return holds.length;
}
