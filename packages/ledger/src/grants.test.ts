import { expect, test } from "vitest";
import { startPlane } from "#test/plane.ts";
import { spend } from "#test/runs.ts";
import { refillBalances } from "./index.ts";

const plane = await startPlane();

test("a low balance is told once, and again after a grant", async () => {
  const org = await plane.tenant("100");
  const { payer } = await org.running();
  const warnings = async () =>
    (await org.list("events")).filter(({ type }) => type === "balance.low").map(({ data }) => data.balance);
  for (const credits of ["90", "1", "1"]) await spend(plane, payer, credits);
  expect(await warnings()).toEqual(["9"]);
  await plane.operator.ok("POST", `${org.path}/credits`, { amount: "92" });
  await org.ok("PATCH", `${org.path}/billing`, { lowBalance: "60" });
  await spend(plane, payer, "50");
  expect(await warnings()).toEqual(["50", "9"]);
});

test("a monthly refill tops up once a month, and only the operator sets it", async () => {
  await plane.setClock("2027-01-31T23:59:59Z");
  const org = await plane.tenant("30");
  const { payer } = await org.running();
  expect((await org.call("PATCH", `${org.path}/billing`, { monthlyRefill: "100" })).status).toBe(403);
  await plane.operator.ok("PATCH", `${org.path}/billing`, { monthlyRefill: "100" });
  await spend(plane, payer, "40");
  const afterRefill = () => Promise.all([1, 2].map(() => refillBalances(plane.database))).then(org.balance);
  expect((await afterRefill()).balance).toBe("60");
  await plane.setClock("2027-02-01T00:00:00Z");
  expect((await afterRefill()).balance).toBe("100");
});

test.each([5, "0", "-1", "1e3", "0.0000001", "1000000001"])("a grant of %j is refused", async (amount) => {
  const { status, body } = await plane.operator.call("POST", `${(await plane.tenant()).path}/credits`, { amount });
  expect([status, body.error.message]).toEqual([400, expect.stringMatching(/^amount: must be/)]);
});
