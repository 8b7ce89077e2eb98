export default `
-- A deleted workspace keeps its row, without its disk key, so that usage can still name it.
create table workspaces (
  id text primary key,
  org_id text not null references orgs,
  owner_id text not null references users,
  name text not null,
  size text not null,
  egress jsonb not null,
  setup_plan jsonb not null,
  setup_steps jsonb not null,
  files_version integer not null default 1,
  request_cap bigint check (request_cap > 0),
  driver text not null,
  isolation text not null,
  unenforced text[] not null default '{}',
  desired text not null check (desired in ('running', 'stopped', 'deleted')),
  generation integer not null default 1,
  failed boolean not null default false,
  reason text,
  sealed_disk_key bytea,
  has_disk boolean not null default false,
  created_at timestamptz not null default now(),
  deleted_at timestamptz,
  unique (org_id, id),
  check (deleted_at is null or (desired = 'deleted' and sealed_disk_key is null))
);
create unique index workspace_names on workspaces (org_id, name) where deleted_at is null;
create index on workspaces (desired, org_id) where deleted_at is null;
call share_with_tenants('workspaces', 'select, insert, update');

create table variables (
  org_id text not null,
  workspace_id text not null,
  name text collate "C" not null,
  sealed_value bytea not null,
  bytes integer not null,
  updated_at timestamptz not null default now(),
  primary key (workspace_id, name),
  foreign key (org_id, workspace_id) references workspaces (org_id, id)
);
call share_with_tenants('variables', 'select, insert, update, delete');

create table runs (
  id text primary key,
  org_id text not null,
  workspace_id text not null,
  generation integer not null,
  enrolment_hash bytea not null,
  guest_key bytea,
  gateway_id text,
  tunnel_epoch integer not null default 0,
  minute_price bigint not null,
  minutes_settled integer not null default 0,
  created_at timestamptz not null default now(),
  deadline_at timestamptz not null,
  launched_at timestamptz,
  delivered_at timestamptz,
  files_version integer,
  ready_at timestamptz,
  finished_at timestamptz,
  foreign key (org_id, workspace_id) references workspaces (org_id, id)
);
create unique index one_machine_per_disk on runs (workspace_id) where finished_at is null;
call share_with_tenants('runs', 'select');

create table model_keys (
  run_id text primary key references runs,
  org_id text not null,
  workspace_id text not null,
  member_id text not null,
  hash bytea not null unique,
  request_cap bigint not null check (request_cap between 1 and 2000000000),
  revoked_at timestamptz
);
create index on model_keys (org_id, workspace_id) where revoked_at is null;
call share_with_tenants('model_keys', 'select, update (revoked_at, request_cap)');
`;
