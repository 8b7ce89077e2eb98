export default `
-- Workspaces from before this step keep running until they are stopped.
alter table workspaces add idle_timeout_ms bigint, add used_at timestamptz not null default now();

create table sessions (
  id text collate "C" primary key,
  org_id text not null,
  workspace_id text not null,
  member_id text not null references users,
  -- The workspace's, when it was asked for. A session does not outlive that run.
  generation integer not null,
  -- The session from whose start its diff is taken, if it keeps one.
  base_id text,
  agent text,
  model text,
  permissions text,
  terminal boolean not null,
  budget bigint,
  push text check (push in ('pending', 'pushed', 'nothing', 'failed')),
  compare_url text,
  stop_when_done boolean not null,
  timeout_ms bigint,
  status text not null default 'pending' check (status in ('pending', 'running', 'finishing', 'ended')),
  end_reason text,
  exit_code integer,
  cost bigint,
  output_bytes bigint not null default 0,
  sealed_title bytea not null,
  sealed_launch bytea,
  sealed_transcript bytea,
  sealed_diff bytea,
  created_at timestamptz not null default now(),
  started_at timestamptz,
  killed_at timestamptz,
  -- When a worker stops waiting for the guest, and when it next looks.
  deadline_at timestamptz,
  due_at timestamptz default now(),
  ended_at timestamptz,
  foreign key (org_id, workspace_id) references workspaces (org_id, id),
  check ((status = 'ended') = (ended_at is not null))
);
create index on sessions (workspace_id, id);
create index on sessions (workspace_id) where ended_at is null;
call share_with_tenants('sessions', 'select, insert, update (killed_at, due_at)');

create table tickets (
  hash bytea primary key,
  org_id text not null,
  workspace_id text not null,
  run_id text not null,
  token_id text not null,
  request jsonb not null,
  expires_at timestamptz not null
);
call share_with_tenants('tickets', 'insert');

create table templates (
  org_id text not null references orgs,
  name text collate "C" not null,
  settings jsonb not null,
  variables text[] not null,
  sealed_values bytea not null,
  updated_at timestamptz not null default now(),
  primary key (org_id, name)
);
call share_with_tenants('templates', 'select, insert, update, delete');

-- A session's budget is a total one of its workspace's, raised by a baseline: what had been spent before it.
alter table budgets add session_id text unique, add baseline bigint not null default 0;
create or replace function budget_event_data(budget budgets, starts_on date, spent bigint) returns jsonb language sql as $$
  select jsonb_build_object(
    'orgId', budget.org_id, 'budgetId', budget.id, 'name', budget.name, 'hard', budget.hard, 'period', budget.period,
    'periodStart', starts_on, 'limit', ledger_credits(budget.amount - budget.baseline),
    'spent', ledger_credits(greatest(spent - budget.baseline, 0)))
$$;

grant select (name, protocol, price_version) on providers to paddock_tenant;
grant select on price_lists to paddock_tenant;
`;
