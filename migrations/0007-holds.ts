// Holds and budgets are small tables that churn, so their statistics mislead the planner; it is told to use
// the indexes, and to plan each statement once.
const settings = "set enable_seqscan = off set jit = off set plan_cache_mode = force_generic_plan";

export default `
create type ledger_request as (
  id text, want bigint, floor bigint, provider text, model text, prices jsonb, "fallbackPrice" boolean,
  "inputTokens" bigint, "inputCost" bigint, "outputPrice" bigint, unbounded boolean
);

create type ledger_payer as (
  "orgId" text, "workspaceId" text, "memberId" text, "runId" text, machine boolean, requests ledger_request[]
);

-- Decides a batch of requests and holds credit for those that pass. They are grouped by payer, in the order of their
-- organizations, which is the order of locking. A request asks for "want" and can do with "floor". In a batch that
-- may be a repeat, a request that has a hold already is given that one. Every model call pays for each statement here.
create function ledger_hold(batch jsonb, lease_ms integer, may_be_repeat boolean)
returns table (hold_id text, verdict text, granted bigint, bound_by text, budget_name text, room bigint,
  for_machines bigint)
language plpgsql ${settings} as $$
declare
  payer ledger_payer;
  request ledger_request;
  limiter record;
  at timestamptz;
  cap bigint;
  free bigint;
  existing bigint;
  may_be_unbounded boolean;
  tightest record;
  budget_ids text[];
  budget_starts date[];
  total bigint;
  made holds[] := '{}';
begin
  for place in 0 .. jsonb_array_length(batch) - 1 loop
    payer := jsonb_populate_record(null::ledger_payer, batch -> place);
    -- This lock also guards the organization's budgets. "room" is what a request could have if it were alone, and
    -- "free" is what other holds leave. Machine time is held for as long as a machine runs, so to a model request
    -- it is as good as spent.
    select balance - reserved * (not payer.machine)::integer, reserved, balance - held, unbounded_requests,
        (select request_cap from model_keys where run_id = payer."runId" and revoked_at is null and not payer.machine)
      into room, for_machines, free, may_be_unbounded, cap
      from balances where org_id = payer."orgId" for no key update;
    at := ledger_now();
    bound_by := 'balance';
    budget_name := null;
    budget_ids := '{}';
    budget_starts := '{}';
    total := 0;

    for limiter in
      select b.id, b.name, b.hard, b.amount, b.period, p.starts_on, p.spent, p.held, p.reserved
      from budgets b left join budget_periods p on p.budget_id = b.id and p.starts_on = period_start(b.period, at)
      where b.org_id = payer."orgId" and budget_covers(b, payer."workspaceId", payer."memberId")
    loop
      if limiter.starts_on is null then
        insert into budget_periods (budget_id, org_id, starts_on)
          values (limiter.id, payer."orgId", period_start(limiter.period, at))
          returning starts_on, spent, held, reserved into limiter.starts_on, limiter.spent, limiter.held, limiter.reserved;
      end if;
      budget_ids := budget_ids || limiter.id;
      budget_starts := budget_starts || limiter.starts_on;
      continue when not limiter.hard;
      free := least(free, greatest(limiter.amount - limiter.spent - limiter.held, 0));
      if limiter.amount - limiter.spent - limiter.reserved * (not payer.machine)::integer < room then
        room := greatest(limiter.amount - limiter.spent - limiter.reserved * (not payer.machine)::integer, 0);
        bound_by := 'budget';
        budget_name := limiter.name;
        for_machines := limiter.reserved;
        tightest := limiter;
      end if;
    end loop;
    if cap <= room then
      room := cap;
      bound_by := 'cap';
      budget_name := null;
    end if;

    foreach request in array payer.requests loop
      hold_id := request.id;
      granted := least(request.want, room);
      if may_be_repeat then select amount into existing from holds where id = request.id; end if;
      if existing is not null then
        verdict := 'held';
        granted := existing;
      elsif cap is null and not payer.machine then
        verdict := 'dead_key';
      elsif request.unbounded and not may_be_unbounded then
        verdict := 'unbounded_off';
      elsif request.floor > room then
        verdict := 'exhausted';
        if bound_by = 'budget' and not request.unbounded then
          perform emit_event(b.org_id, 'budget.refused', budget_event_data(b, tightest.starts_on, tightest.spent),
            concat_ws(' ', b.id, b.amount, tightest.starts_on)) from budgets b where b.id = tightest.id;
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

    continue when total = 0;
    update balances set held = held + total, reserved = reserved + total * payer.machine::integer
      where org_id = payer."orgId";
    if budget_ids <> '{}' then
      update budget_periods set held = held + total, reserved = reserved + total * payer.machine::integer
        where budget_id = any (budget_ids) and starts_on = any (budget_starts)
          and starts_on = budget_starts[array_position(budget_ids, budget_id)];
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
  id text collate "C", "orgId" text collate "C", cost bigint, billable boolean, estimated boolean, prices integer,
  "inputTokens" bigint, "cacheReadTokens" bigint, "cacheWriteTokens" bigint, "outputTokens" bigint, searches bigint
);

-- The entries come before the lock, and the totals under it, so that holds wait for as little as can be.
create function ledger_book(changes ledger_change[]) returns void language plpgsql ${settings} as $$
declare
  change ledger_change;
begin
  insert into ledger_entries (org_id, debit, credit, amount, hold_id)
    select c.org_id, e.debit, e.credit, e.amount, c.id
    from unnest(changes) c, lateral (values
      ('balance', 'charges', charged), ('charges', 'balance', -charged), ('losses', 'charges', lost)
    ) as e(debit, credit, amount)
    where e.amount > 0;

  perform from balances where org_id = any (array(select distinct org_id from unnest(changes)))
    order by org_id for no key update;
  with days as (
    select org_id, (created_at at time zone 'UTC')::date as day, workspace_id, member_id, model, min(created_at) as at,
      sum(requests) as requests, sum(input_tokens) as input_tokens, sum(output_tokens) as output_tokens,
      sum(charged) as charged, sum(released) as released, sum(released * machine::integer) as unreserved
    from unnest(changes) group by 1, 2, 3, 4, 5),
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

-- Settles each hold once, never above its amount: whoever deletes it books it. Usage that comes after the hold
-- expired can only refund. A settlement names its prices by their place in the list.
create function ledger_settle(settlements ledger_settlement[], price_list jsonb) returns void
language plpgsql ${settings} as $$
declare
  changes ledger_change[];
  corrections ledger_change[];
begin
  with settled as (
    delete from holds h using unnest(settlements) s where h.id = s.id and h.org_id = s."orgId"
    returning h.*, cost, billable, estimated, "inputTokens", "cacheReadTokens", "cacheWriteTokens", "outputTokens",
      searches, price_list -> s.prices as charged_at, case when billable then least(cost, amount) else 0 end as charged),
  recorded as (
    insert into usage
    select id, org_id, workspace_id, member_id, run_id, provider, model, coalesce(charged_at, prices), fallback_price,
      "inputTokens", "cacheReadTokens", "cacheWriteTokens", "outputTokens", searches, charged, estimated, created_at
    from settled where billable)
  select coalesce(array_agg(row(id, org_id, workspace_id, member_id, model, created_at, amount, charged,
      case when billable and not estimated then cost - charged else 0 end,
      (billable and expires_at is not null)::integer, "inputTokens", "outputTokens", unbounded,
      fallback_price and billable, expires_at is null)::ledger_change), '{}')
    into changes from settled;

  if cardinality(changes) < cardinality(settlements) then
    with corrected as (
      update usage u
      set amount = least(s.cost, u.amount), estimated = false, prices = coalesce(price_list -> s.prices, u.prices),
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
