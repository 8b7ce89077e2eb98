// Holds and budgets are small tables that churn, so their statistics mislead the planner; it is told to use
// the indexes, and to plan each statement once.
const settings = "set enable_seqscan = off set jit = off set plan_cache_mode = force_generic_plan";

export default `
-- Decides a batch of requests, grouped by payer, and holds credit for those that pass. A request asks for
-- "want" and can do with "floor". Repeating a request returns the hold that it already has.
create function ledger_hold(batch jsonb, lease_ms integer)
returns table (hold_id text, verdict text, granted bigint, bound_by text, budget_name text, room bigint)
language plpgsql ${settings} as $$
declare
  payer record;
  request record;
  limiter record;
  at timestamptz;
  cap bigint;
  free bigint;
  may_be_unbounded boolean;
  tightest budgets;
  budget_ids text[];
  budget_starts date[];
  total bigint;
  made holds[] := '{}';
begin
  for payer in
    select * from jsonb_to_recordset(batch)
      as p("orgId" text, "workspaceId" text, "memberId" text, "runId" text, machine boolean, requests jsonb)
    order by "orgId" collate "C"
  loop
    -- This lock also guards the organization's budgets, and every batch takes its locks in this order.
    select balance - reserved * (not payer.machine)::integer, balance - held, unbounded_requests into room, free, may_be_unbounded
      from balances where org_id = payer."orgId" for no key update;
    at := ledger_now();
    bound_by := 'balance';
    budget_name := null;
    budget_ids := '{}';
    budget_starts := '{}';
    total := 0;

    -- "room" is what a request could have if it were alone; "free" is what other holds leave.
    -- Machine time is held for as long as a machine runs, so to a model request it is as good as spent.
    for limiter in
      select b as budget, period_start(b.period, at) as starts, coalesce(p.spent + p.held, 0) as taken,
        coalesce(p.spent + p.reserved * (not payer.machine)::integer, 0) as spent
      from budgets b left join budget_periods p on p.budget_id = b.id and p.starts_on = period_start(b.period, at)
      where b.org_id = payer."orgId" and budget_covers(b, payer."workspaceId", payer."memberId")
    loop
      budget_ids := budget_ids || (limiter.budget).id;
      budget_starts := budget_starts || limiter.starts;
      continue when not (limiter.budget).hard;
      free := least(free, greatest((limiter.budget).amount - limiter.taken, 0));
      if (limiter.budget).amount - limiter.spent < room then
        room := greatest((limiter.budget).amount - limiter.spent, 0);
        bound_by := 'budget';
        tightest := limiter.budget;
        budget_name := tightest.name;
      end if;
    end loop;

    cap := null;
    if not payer.machine then
      select request_cap into cap from model_keys where run_id = payer."runId" and revoked_at is null;
      if cap <= room then
        room := cap;
        bound_by := 'cap';
        budget_name := null;
      end if;
    end if;

    for request in
      select r.*, (select amount from holds where id = r.id) as existing
      from jsonb_to_recordset(payer.requests) as r(id text, want bigint, floor bigint, provider text, model text,
        prices jsonb, "fallbackPrice" boolean, "inputTokens" bigint, "inputCost" bigint, "outputPrice" bigint,
        unbounded boolean)
    loop
      hold_id := request.id;
      granted := least(request.want, room);
      if request.existing is not null then
        verdict := 'held';
        granted := request.existing;
      elsif cap is null and not payer.machine then
        verdict := 'dead_key';
      elsif request.unbounded and not may_be_unbounded then
        verdict := 'unbounded_off';
      elsif request.floor > room then
        verdict := 'exhausted';
        if bound_by = 'budget' and not request.unbounded then
          perform emit_event(payer."orgId", 'budget.refused',
            budget_event_data(tightest, period_start(tightest.period, at), coalesce((select spent from budget_periods
              where budget_id = tightest.id and starts_on = period_start(tightest.period, at)), 0)),
            tightest.id || ' ' || period_start(tightest.period, at));
        end if;
      elsif granted > free - total then
        verdict := 'busy';
      else
        verdict := 'held';
        total := total + granted;
        made := made || row(request.id, payer."orgId", payer."workspaceId", payer."memberId", payer."runId",
          request.provider, request.model, request.prices, request."fallbackPrice", request."inputTokens",
          request."inputCost", request."outputPrice", request.unbounded, granted, at,
          case when not payer.machine then at + lease_ms * interval '1 millisecond' end)::holds;
      end if;
      return next;
    end loop;

    if total > 0 then
      update balances set held = held + total, reserved = reserved + total * payer.machine::integer
        where org_id = payer."orgId";
      if budget_ids <> '{}' then
        insert into budget_periods as p (budget_id, org_id, starts_on, held, reserved)
          select id, payer."orgId", starts, total, total * payer.machine::integer
          from unnest(budget_ids, budget_starts) as b(id, starts)
          on conflict (budget_id, starts_on) do update
          set held = p.held + excluded.held, reserved = p.reserved + excluded.reserved;
      end if;
    end if;
  end loop;
  insert into holds select * from unnest(made);
end $$;

-- What a settlement changes for one hold. A refund is a negative charge.
create type ledger_change as (
  id text collate "C", org_id text collate "C", workspace_id text, member_id text, model text, created_at timestamptz,
  released bigint, charged bigint, lost bigint, requests integer, input_tokens bigint, output_tokens bigint,
  unbounded boolean, fallback_price boolean, machine boolean
);

create type ledger_settlement as (
  id text collate "C", "orgId" text collate "C", cost bigint, billable boolean, estimated boolean, prices jsonb,
  "inputTokens" bigint, "cacheReadTokens" bigint, "cacheWriteTokens" bigint, "outputTokens" bigint, searches bigint
);

create function ledger_book(changes ledger_change[]) returns void language plpgsql ${settings} as $$
declare
  change ledger_change;
begin
  with c as (select * from unnest(changes)),
  entries as (
    insert into ledger_entries (org_id, debit, credit, amount, hold_id)
    select c.org_id, e.debit, e.credit, e.amount, c.id
    from c, lateral (values
      ('balance', 'charges', charged), ('charges', 'balance', -charged), ('losses', 'charges', lost)
    ) as e(debit, credit, amount)
    where e.amount > 0),
  days as (
    select org_id, (created_at at time zone 'UTC')::date as day, workspace_id, member_id, model, min(created_at) as at,
      sum(requests) as requests, sum(input_tokens) as input_tokens, sum(output_tokens) as output_tokens,
      sum(charged) as charged, sum(released) as released, sum(released * machine::integer) as unreserved
    from c group by 1, 2, 3, 4, 5),
  daily as (
    insert into daily_usage as d
    select org_id, day, workspace_id, member_id, model, requests, input_tokens, output_tokens, charged from days
    where (requests, input_tokens, output_tokens, charged) <> (0, 0, 0, 0)
    on conflict (org_id, day, workspace_id, member_id, model) do update
    set requests = d.requests + excluded.requests, input_tokens = d.input_tokens + excluded.input_tokens,
      output_tokens = d.output_tokens + excluded.output_tokens, amount = d.amount + excluded.amount),
  periods as (
    update budget_periods p set spent = p.spent + t.charged, held = p.held - t.released, reserved = p.reserved - t.unreserved
    from (
      select b.id, period_start(b.period, at) as starts, sum(charged) as charged, sum(released) as released,
        sum(unreserved) as unreserved
      from days join budgets b on b.org_id = days.org_id and budget_covers(b, days.workspace_id, days.member_id)
      group by 1, 2) t
    where p.budget_id = t.id and p.starts_on = t.starts)
  update balances b set balance = balance - t.charged, held = held - t.released, reserved = reserved - t.unreserved
  from (
    select org_id, sum(charged) as charged, sum(released) as released, sum(unreserved) as unreserved
    from days group by 1) t
  where b.org_id = t.org_id;

  foreach change in array changes loop
    if change.lost > 0 then
      if change.unbounded then update balances set unbounded_requests = false where org_id = change.org_id; end if;
      perform emit_event('installation', 'operator.overrun', jsonb_build_object(
          'orgId', change.org_id, 'workspaceId', change.workspace_id, 'model', change.model, 'usageId', change.id,
          'loss', ledger_credits(change.lost), 'unboundedRequestsTurnedOff', change.unbounded),
        concat_ws(' ', change.org_id, change.model, change.unbounded, date_trunc('hour', ledger_now())));
    end if;
    if change.fallback_price then
      perform emit_event('installation', 'operator.fallback_price', jsonb_build_object('model', change.model),
        concat_ws(' ', change.model, ledger_now()::date));
    end if;
  end loop;
end $$;

-- Settles each hold once, never above its amount. Usage that comes after the hold expired can only refund.
create function ledger_settle(batch jsonb) returns void language plpgsql ${settings} as $$
declare
  settlements ledger_settlement[] := array(select s from jsonb_populate_recordset(null::ledger_settlement, batch) s);
  changes ledger_change[];
  corrections ledger_change[];
begin
  perform from balances where org_id = any (array(select distinct "orgId" from unnest(settlements)))
    order by org_id for no key update;

  with settled as (
    delete from holds h using unnest(settlements) s where h.id = s.id and h.org_id = s."orgId"
    returning h, s, case when s.billable then least(s.cost, h.amount) else 0 end as charged),
  recorded as (
    insert into usage
    select (h).id, (h).org_id, (h).workspace_id, (h).member_id, (h).run_id, (h).provider, (h).model,
      coalesce((s).prices, (h).prices), (h).fallback_price, (s)."inputTokens", (s)."cacheReadTokens",
      (s)."cacheWriteTokens", (s)."outputTokens", (s).searches, charged, (s).estimated, (h).created_at
    from settled where (s).billable)
  select coalesce(array_agg(row((h).id, (h).org_id, (h).workspace_id, (h).member_id, (h).model, (h).created_at,
      (h).amount, charged, case when (s).billable and not (s).estimated then (s).cost - charged else 0 end,
      ((s).billable and (h).expires_at is not null)::integer, (s)."inputTokens", (s)."outputTokens", (h).unbounded,
      (h).fallback_price and (s).billable, (h).expires_at is null)::ledger_change), '{}')
    into changes from settled;

  if cardinality(changes) < cardinality(settlements) then
    with corrected as (
      update usage u
      set amount = least(s.cost, u.amount), estimated = false, prices = coalesce(s.prices, u.prices),
        input_tokens = s."inputTokens", cache_read_tokens = s."cacheReadTokens",
        cache_write_tokens = s."cacheWriteTokens", output_tokens = s."outputTokens", searches = s.searches
      from unnest(settlements) s join usage old on old.org_id = s."orgId" and old.id = s.id
      where u.org_id = old.org_id and u.id = old.id and old.estimated and not s.estimated
      returning row(u.id, u.org_id, u.workspace_id, u.member_id, u.model, u.created_at, 0, u.amount - old.amount,
        s.cost - u.amount, 0, u.input_tokens - old.input_tokens, u.output_tokens - old.output_tokens,
        false, false, false)::ledger_change as change)
    select array_agg(change) into corrections from corrected;
    changes := changes || corrections;
  end if;
  perform ledger_book(changes);
end $$;
`;
