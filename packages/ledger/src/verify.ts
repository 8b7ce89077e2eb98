import { formatCredits } from "@paddock/contract";
import { type Db, sql } from "@paddock/db";

const heldIn = (filter: string) => `(select coalesce(sum(h.amount), 0) from holds h where ${filter})`;
const inPeriod = (table: string) =>
  `${table}.org_id = b.org_id and budget_covers(b, ${table}.workspace_id, ${table}.member_id) and period_start(b.period, ${table}.created_at) = p.starts_on`;
const budgetPeriods = "from budget_periods p join budgets b on b.id = p.budget_id";

const byDay = (table: string) => `
  select org_id || ' on ' || day, coalesce(stored, 0), coalesce(total, 0)
  from (select org_id, day, sum(amount) as stored from ${table} group by 1, 2) d
  full join (select org_id, period_start('day', created_at) as day, sum(amount) as total from usage group by 1, 2) u
  using (org_id, day)`;

/** Each query gives a subject, the figure that is stored, and the figure that the underlying records add up to. */
const checks = {
  balance: `
    select org_id, balance, coalesce(total, 0) from balances left join (
      select org_id, sum(case when credit = 'balance' then amount when debit = 'balance' then -amount end) as total
      from ledger_entries group by 1) e using (org_id)`,
  "held credit": `select org_id, held, ${heldIn("h.org_id = b.org_id")} from balances b`,
  "credit held for machines": `select org_id, reserved, ${heldIn("h.org_id = b.org_id and h.expires_at is null")} from balances b`,
  charge: `
    select id, coalesce(u.amount, 0), coalesce(total, 0) from usage u full join (
      select hold_id as id, sum(case debit when 'balance' then amount when 'charges' then -amount end) as total
      from ledger_entries where hold_id is not null group by 1) e using (id)`,
  "daily total": byDay("daily_usage"),
  "daily total for reports": byDay("daily_totals"),
  "budget's spending": `
    select b.id || ' from ' || p.starts_on, p.spent, (select coalesce(sum(u.amount), 0) from usage u where ${inPeriod("u")}) ${budgetPeriods}`,
  "budget's held credit": `select b.id || ' from ' || p.starts_on, p.held, ${heldIn(inPeriod("h"))} ${budgetPeriods}`,
};

export interface Verification {
  organizations: number;
  entries: number;
  faults: string[];
}

/** Recomputes every stored total, in one snapshot, so it can run beside live traffic. */
export function verifyLedger(db: Db): Promise<Verification> {
  return db
    .transaction()
    .setIsolationLevel("repeatable read")
    .execute(async (tx) => {
      await sql`set local statement_timeout = 0`.execute(tx);
      const faults: string[] = [];
      for (const [name, query] of Object.entries(checks)) {
        const { rows } = await sql<{ subject: string; stored: bigint; computed: bigint }>`
          select subject, stored::bigint, computed::bigint from (${sql.raw(query)}) as figures (subject, stored, computed)
          where stored <> computed limit 100`.execute(tx);
        for (const { subject, stored, computed } of rows) {
          faults.push(
            `The ${name} of ${subject} is stored as ${formatCredits(stored)} but adds up to ${formatCredits(computed)}.`,
          );
        }
      }
      const count = async (table: "balances" | "ledgerEntries") =>
        Number((await tx.selectFrom(table).select(tx.fn.countAll().as("count")).executeTakeFirstOrThrow()).count);
      return { organizations: await count("balances"), entries: await count("ledgerEntries"), faults };
    });
}
