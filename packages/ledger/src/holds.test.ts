// A seeded simulation of the ledger in Postgres, checked after every step against a model that keeps only a list of holds.
import { formatCredits, limits, parseCredits } from "@paddock/contract";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { startPlane } from "#test/plane.ts";
import { holdRequest } from "#test/runs.ts";
import { charge, expireHolds, placeHolds, release, renewHolds, settleHolds, verifyLedger } from "./index.ts";

const plane = await startPlane();
const db = plane.database.system;
const credit = 1_000_000n;
const day = 86_400_000;
const least = (...amounts) => amounts.reduce((a, b) => (a - b < 0n ? a : b));
const sum = (holds, field) => holds.reduce((total, hold) => total + hold[field], 0n);

// Day 0 was a Thursday, and weeks begin on Monday.
const periodOf = (period, at) =>
  ({
    day: Math.floor(at / day),
    week: Math.floor((at / day + 3) / 7),
    month: new Date(at).toISOString().slice(0, 7),
    total: 0,
  })[period];

class Model {
  granted = 100n * credit;
  now = Date.parse("2027-01-30T23:59:00Z");
  holds = [];
  budgets = [];
  fired = new Set();

  under = (budget, at = this.now) =>
    this.holds.filter(
      (hold) => budget.covers(hold.who) && periodOf(budget.period, hold.at) === periodOf(budget.period, at),
    );

  hold(who, { id, want, floor }) {
    const hard = this.budgets.filter((budget) => budget.hard && budget.covers(who));
    const bounds = [
      { limit: this.granted, holds: this.holds },
      ...hard.map((budget) => ({ limit: budget.limit, holds: this.under(budget) })),
    ];
    const room = least(...bounds.map(({ limit, holds }) => limit - sum(holds, "charged")));
    const free = least(...bounds.map(({ limit, holds }) => limit - sum(holds, "charged") - sum(holds, "held")));
    const amount = least(want, room);
    if (floor > room) return "exhausted";
    if (amount > free) return "busy";
    this.holds.push({ id, who, at: this.now, expiresAt: this.now + limits.holdLeaseMs, held: amount, charged: 0n });
    return `held ${amount}`;
  }

  settle(hold, cost, estimated = false) {
    if (hold.held > 0n) Object.assign(hold, { charged: least(cost, hold.held), held: 0n, estimated });
    else if (hold.estimated) Object.assign(hold, { charged: least(cost, hold.charged), estimated: false });
    for (const budget of this.budgets) if (budget.since <= periodOf(budget.period, hold.at)) this.fire(budget, hold.at);
  }

  fire(budget, at) {
    const spent = sum(this.under(budget, at), "charged");
    for (const threshold of [50n, 80n, 100n]) {
      if (spent * 100n >= budget.limit * threshold)
        this.fired.add(`${budget.id} ${threshold} ${periodOf(budget.period, at)}`);
    }
  }
}

const credits = (most) => fc.bigInt(1n, BigInt(most) * credit);
const who = fc.nat(2);
const step = fc.oneof(
  {
    weight: 5,
    arbitrary: fc.record({
      hold: fc.array(fc.tuple(credits(30), credits(10)), { minLength: 1, maxLength: 3 }),
      who,
      retried: fc.boolean(),
    }),
  },
  { weight: 6, arbitrary: fc.record({ settle: fc.nat(), cost: fc.option(credits(25)) }) },
  { weight: 1, arbitrary: fc.record({ renew: fc.nat() }) },
  { weight: 2, arbitrary: fc.record({ pass: fc.constantFrom(20_000, 45_000, day, 3 * day), expire: fc.boolean() }) },
  { weight: 2, arbitrary: fc.record({ grant: credits(60) }) },
  {
    weight: 1,
    arbitrary: fc.record({
      budget: credits(120),
      period: fc.constantFrom("day", "week", "month", "total"),
      hard: fc.boolean(),
      scope: fc.constantFrom("org", "workspaceId", "memberId"),
      who,
    }),
  },
);

async function simulate(steps, seen) {
  const model = new Model();
  await plane.setClock(model.now);
  const org = await plane.tenant("100");
  const payers = [await org.running(), await org.running(), await (await org.as("member")).running()].map(
    ({ payer }) => payer,
  );

  for (const step of steps) {
    const chosen =
      model.holds.at(-1 - ((step.settle ?? step.renew) % Math.min(6, model.holds.length))) ?? model.holds[0];
    if (step.hold) {
      const requests = step.hold.map(([want, floor]) =>
        holdRequest(want, least(want, floor), { inputCost: want / 10n, outputPrice: 1000n * credit }),
      );
      const ask = (asked) => placeHolds(db, [{ ...payers[step.who], machine: false, requests: asked }]);
      const verdicts = (await ask(requests)).map(({ verdict, granted }) =>
        verdict === "held" ? `held ${granted}` : verdict,
      );
      expect(verdicts).toEqual(requests.map((request) => model.hold(step.who, request)));
      for (const hold of model.holds) hold.inputCost ??= requests.find(({ id }) => id === hold.id).inputCost;
      // A router that lost the answer asks again.
      if (step.retried) await ask(requests.filter((_, index) => verdicts[index].startsWith("held")));
      for (const verdict of verdicts) seen.add(verdict.split(" ")[0]);
    } else if ("settle" in step && chosen) {
      if (chosen.estimated) seen.add("late");
      await settleHolds(db, [step.cost ? charge(chosen.id, org.id, step.cost) : release(chosen.id, org.id)]);
      model.settle(chosen, step.cost ?? 0n);
    } else if ("renew" in step && chosen) {
      const isLive = chosen.held > 0n && chosen.expiresAt > model.now;
      expect(await renewHolds(db, [chosen.id])).toHaveLength(Number(isLive));
      if (isLive) chosen.expiresAt = model.now + limits.holdLeaseMs;
    } else if (step.pass) {
      model.now += step.pass;
      await plane.setClock(model.now);
      // The routers have crashed, and two workers notice at once.
      if (step.expire) await Promise.all([expireHolds(db), expireHolds(db)]);
      for (const hold of model.holds.filter(
        ({ held, expiresAt }) => step.expire && held > 0n && expiresAt < model.now,
      )) {
        const affordable = hold.held > hold.inputCost ? (hold.held - hold.inputCost) / 1000n : 0n;
        model.settle(hold, hold.inputCost + least(BigInt(hold.expiresAt - hold.at) / 5n, affordable) * 1000n, true);
      }
    } else if (step.grant) {
      await plane.operator.ok("POST", `${org.path}/credits`, { amount: formatCredits(step.grant) });
      model.granted += step.grant;
    } else if (step.budget) {
      const { period, hard, scope } = step;
      const owner = payers[step.who][scope];
      const { id } = await org.ok("POST", `${org.path}/budgets`, {
        name: "b",
        limit: formatCredits(step.budget),
        period,
        hard,
        ...(owner && { [scope]: owner }),
      });
      model.budgets.push({
        id,
        limit: step.budget,
        period,
        hard,
        since: periodOf(period, model.now),
        covers: (other) => payers[other][scope] === owner,
      });
      model.fire(model.budgets.at(-1), model.now);
    }

    const [{ balance, held }] = await plane.admin`select balance, held from balances where org_id = ${org.id}`;
    expect([balance, held]).toEqual([model.granted - sum(model.holds, "charged"), sum(model.holds, "held")]);
  }

  const budgets = (await org.list("budgets")).map(({ spent, held }) => [parseCredits(spent), parseCredits(held)]);
  expect(budgets).toEqual(
    model.budgets.map((budget) => [sum(model.under(budget), "charged"), sum(model.under(budget), "held")]),
  );
  const events = await plane.admin`select data from events where org_id = ${org.id} and type = 'budget.threshold'`;
  const fired = events.map(
    ({ data }) => `${data.budgetId} ${data.threshold} ${periodOf(data.period, Date.parse(data.periodStart))}`,
  );
  expect(fired.sort()).toEqual([...model.fired].sort());
  if (fired.length > 0) seen.add("threshold");
}

test("holds, settlements, expiries, new periods and crashes agree with the model", async () => {
  const seen = new Set();
  const property = fc.asyncProperty(fc.array(step, { minLength: 60, maxLength: 60 }), (steps) => simulate(steps, seen));
  await fc.assert(property, { numRuns: 15, endOnFailure: true });
  expect([...seen].sort()).toEqual(["busy", "exhausted", "held", "late", "threshold"]);
  expect((await verifyLedger(db)).faults).toEqual([]);
});

test("Postgres itself refuses an overdraft and any change to an entry", async () => {
  const org = await plane.tenant("5");
  await expect(plane.admin`update balances set held = balance + 1 where org_id = ${org.id}`).rejects.toThrow(
    "never_overdrawn",
  );
  await expect(plane.admin`delete from ledger_entries`).rejects.toThrow("append-only");
});

test("verification names a balance that was tampered with", async () => {
  const org = await plane.tenant("5");
  await plane.admin`update balances set balance = balance + 1000000 where org_id = ${org.id}`;
  expect((await verifyLedger(db)).faults).toEqual([`The balance of ${org.id} is stored as 6 but adds up to 5.`]);
});
