export default `
create function period_start(period text, at timestamptz) returns date language sql immutable as $$
  select case period when 'total' then date '1970-01-01' else date_trunc(period, at at time zone 'UTC')::date end
$$;

-- A budget's scope and period never change, so a hold's workspace, member and time decide for good which
-- budgets and periods it counts against.
create table budgets (
  id text collate "C" primary key,
  org_id text collate "C" not null references orgs,
  name text not null,
  amount bigint not null check (amount >= 0),
  period text not null check (period in ('day', 'week', 'month', 'total')),
  hard boolean not null,
  thresholds integer[] not null,
  workspace_id text,
  member_id text references users,
  created_at timestamptz not null default now(),
  foreign key (org_id, workspace_id) references workspaces (org_id, id)
);
create index on budgets (org_id);
call share_with_tenants('budgets', 'select, insert, update (name, amount, hard, thresholds), delete');

-- Written only under the lock on the organization's balance.
create table budget_periods (
  budget_id text collate "C" not null references budgets on delete cascade,
  org_id text not null,
  starts_on date not null,
  spent micros not null default 0,
  held micros not null default 0,
  reserved micros not null default 0,
  fired integer[] not null default '{}',
  primary key (budget_id, starts_on)
) with (fillfactor = 50);
call share_with_tenants('budget_periods', 'select');

create function budget_covers(budget budgets, workspace text, member text) returns boolean language sql immutable as $$
  select coalesce(budget.workspace_id = workspace, true) and coalesce(budget.member_id = member, true)
$$;

create function budget_event_data(budget budgets, starts_on date, spent bigint) returns jsonb language sql as $$
  select jsonb_build_object(
    'orgId', budget.org_id, 'budgetId', budget.id, 'name', budget.name, 'hard', budget.hard, 'period', budget.period,
    'periodStart', starts_on, 'limit', ledger_credits(budget.amount), 'spent', ledger_credits(spent))
$$;

create function budget_fire_thresholds() returns trigger language plpgsql as $$
declare
  budget budgets;
  threshold integer;
begin
  select * into budget from budgets where id = new.budget_id;
  foreach threshold in array budget.thresholds loop
    if threshold <> all (new.fired) and new.spent * 100.0 >= budget.amount::numeric * threshold then
      new.fired := new.fired || threshold;
      perform emit_event(budget.org_id, 'budget.threshold',
        budget_event_data(budget, new.starts_on, new.spent) || jsonb_build_object('threshold', threshold));
    end if;
  end loop;
  return new;
end $$;
create trigger fire_thresholds before insert or update of spent on budget_periods for each row
  when (new.spent > 0) execute function budget_fire_thresholds();

-- A new budget counts what was spent and is held already; a changed one is checked against its thresholds
-- again, and those that it no longer meets can fire anew.
-- The caller has locked the balance.
create function budget_count_spending() returns trigger language plpgsql security definer set search_path from current as $$
declare
  starts date := period_start(new.period, ledger_now());
begin
  if tg_op = 'UPDATE' then
    update budget_periods
      set spent = spent, fired = array(select t from unnest(fired) t where spent * 100.0 >= new.amount::numeric * t)
      where budget_id = new.id and starts_on = starts;
  else
    insert into budget_periods (budget_id, org_id, starts_on, spent, held, reserved)
    select new.id, new.org_id, starts,
      (select coalesce(sum(amount), 0) from daily_usage
        where org_id = new.org_id and day >= starts and budget_covers(new, workspace_id, member_id)),
      coalesce(sum(amount), 0), coalesce(sum(amount) filter (where expires_at is null), 0)
    from holds
    where org_id = new.org_id and period_start(new.period, created_at) = starts
      and budget_covers(new, workspace_id, member_id);
  end if;
  return new;
end $$;
create trigger count_spending after insert or update on budgets for each row execute function budget_count_spending();
`;
