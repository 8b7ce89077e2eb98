export default `
-- Amounts are micro-credits. Tables that are written on every request have no foreign keys, for speed:
-- only the ledger's functions write them, from rows that have.

-- Postgres prepares a table's checks anew for each statement, but a domain's only once.
create domain micros as bigint check (value >= 0);
create domain capped_micros as bigint check (value between 0 and 2000000000);

create function ledger_now() returns timestamptz language sql as $$ select clock_timestamp() $$;

create function ledger_credits(micros bigint) returns text language sql immutable as $$
  select trim_scale(micros * 0.000001)::text
$$;

-- "reserved" is the part of "held" that is for machine time.
create table balances (
  org_id text collate "C" primary key references orgs,
  balance bigint not null default 0,
  held micros not null default 0,
  reserved micros not null default 0,
  low_balance bigint,
  balance_at_grant bigint not null default 0,
  low_alerted boolean not null default false,
  monthly_refill bigint,
  refilled_for date,
  unbounded_requests boolean not null default true,
  constraint never_overdrawn check (held <= balance)
) with (fillfactor = 20);
call share_with_tenants('balances', 'select, update (low_balance, low_alerted)');

create function ledger_open_account() returns trigger language plpgsql security definer set search_path from current as $$
begin
  insert into balances (org_id) values (new.id);
  return new;
end $$;
create trigger open_account after insert on orgs for each row execute function ledger_open_account();

create function ledger_warn_of_low_balance() returns trigger language plpgsql as $$
begin
  perform emit_event(new.org_id, 'balance.low', jsonb_build_object(
    'orgId', new.org_id, 'balance', ledger_credits(new.balance),
    'threshold', ledger_credits(coalesce(new.low_balance, new.balance_at_grant / 10))));
  new.low_alerted := true;
  return new;
end $$;
create trigger warn_of_low_balance before update of balance on balances for each row
  when (new.balance < old.balance and not new.low_alerted
        and new.balance < coalesce(new.low_balance, new.balance_at_grant / 10))
  execute function ledger_warn_of_low_balance();

-- Each entry moves an amount from one account to another, so the books always balance.
create table ledger_entries (
  sequence bigint generated always as identity primary key,
  org_id text collate "C" not null,
  debit text not null,
  credit text not null,
  amount bigint not null check (amount > 0),
  hold_id text collate "C",
  created_at timestamptz not null default now(),
  unique (hold_id, debit),
  constraint known_movement check (
    debit || '>' || credit in ('grants>balance', 'balance>charges', 'charges>balance', 'losses>charges')
    and (hold_id is null) = (debit = 'grants'))
);
revoke update, delete on ledger_entries from paddock_system;
create trigger append_only before update or delete or truncate on ledger_entries execute function refuse_change();

-- Open holds only: settling one moves it to usage. Machine time is settled by its run and has no lease.
create table holds (
  id text collate "C" primary key,
  org_id text collate "C" not null,
  workspace_id text not null,
  member_id text not null,
  run_id text not null,
  provider text not null,
  model text not null,
  prices jsonb not null,
  fallback_price boolean not null,
  input_tokens bigint not null,
  input_cost bigint not null,
  output_price bigint not null,
  unbounded boolean not null,
  amount capped_micros not null,
  created_at timestamptz not null,
  expires_at timestamptz
);

create table usage (
  id text collate "C" not null,
  org_id text collate "C" not null,
  workspace_id text collate "C" not null,
  member_id text not null,
  run_id text not null,
  provider text not null,
  model text not null,
  prices jsonb not null,
  fallback_price boolean not null,
  input_tokens bigint not null,
  cache_read_tokens bigint not null,
  cache_write_tokens bigint not null,
  output_tokens bigint not null,
  searches bigint not null,
  amount capped_micros not null,
  estimated boolean not null,
  created_at timestamptz not null,
  primary key (org_id, id)
);
create index on usage (workspace_id, id);
call share_with_tenants('usage', 'select');

-- Usage summed by the day (UTC) of its hold: what reports and new budgets read.
create table daily_usage (
  org_id text collate "C" not null,
  day date not null,
  workspace_id text collate "C" not null,
  member_id text collate "C" not null,
  model text collate "C" not null,
  requests bigint not null,
  input_tokens bigint not null,
  output_tokens bigint not null,
  amount bigint not null,
  primary key (org_id, day, workspace_id, member_id, model)
) with (fillfactor = 70);
call share_with_tenants('daily_usage', 'select');

create table machine_prices (
  size text primary key,
  minute_price bigint not null check (minute_price >= 0)
);
grant select on machine_prices to paddock_tenant;
`;
