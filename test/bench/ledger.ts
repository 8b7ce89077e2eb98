import { join } from "node:path";
import { Database } from "@paddock/db";
import { charge, placeHolds, settleHolds } from "@paddock/ledger";
import { postgresUrl } from "../../services/paddock/src/servers/postgres.ts";
import { up } from "../support/installation.ts";
import { holdRequest } from "../support/runs.ts";
import { median, report, timed } from "./figures.ts";

/** An installation whose one organization has a hard budget and this many charges behind it. */
async function withHistory(entries) {
  const paddock = await up();
  await paddock.api.ok("POST", `${paddock.org}/budgets`, {
    name: "bench",
    limit: "10000",
    period: "total",
    hard: true,
  });
  await paddock.running();
  const url = postgresUrl(join(paddock.stateDir, "postgres"));
  const database = new Database(url);
  const db = database.system;
  const payer = await db
    .selectFrom("modelKeys")
    .select(["orgId", "workspaceId", "memberId", "runId"])
    .executeTakeFirstOrThrow();
  async function pay(count) {
    const requests = Array.from({ length: count }, () => holdRequest(100n));
    const ms = await timed(() => placeHolds(db, [{ ...payer, machine: false, requests }]));
    await settleHolds(
      db,
      requests.map(({ id }) => charge(id, payer.orgId, 50n)),
    );
    return ms;
  }
  for (let made = 0; made < entries; made += 2000) await pay(2000);
  const { count } = await db.selectFrom("ledgerEntries").select(db.fn.countAll().as("count")).executeTakeFirstOrThrow();
  return { pay, count, close: () => database.close() };
}

export async function ledger() {
  const [young, old] = [await withHistory(0), await withHistory(1_000_000)];
  const times = [[], []];
  for (let round = 0; round < 3000; round++)
    for (const [index, each] of [young, old].entries()) times[index].push(await each.pay(1));
  await Promise.all([young.close(), old.close()]);
  const [before, after] = times.map(median);
  const figure = `${after.toFixed(3)} ms against ${before.toFixed(3)} ms, ${(after / before).toFixed(2)} ×`;
  report(`a hold with ${old.count} entries behind it, against a new ledger`, figure, "under 1.2", after / before < 1.2);
}
