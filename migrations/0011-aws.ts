export default `
-- Names the root key that wraps a key: a KMS key's ARN, or "file" with a fingerprint if one was recorded.
alter table installation add column root_key_id text not null default 'file';
alter table data_keys add column root_key_id text not null default 'file';
grant select (root_key_id) on installation to paddock_tenant;

-- In the next two tables, a request is stored before it is sent, and "unanswered" is set while it may have taken
-- effect without our knowing.
create table ec2_volumes (
  workspace_id text primary key,
  org_id text,
  stage text not null default 'queued' check (stage in ('queued', 'ready', 'gone')),
  doomed boolean not null default false,
  request jsonb,
  unanswered boolean not null default false,
  volume_id text,
  zone text,
  missing_since timestamptz,
  note text,
  failure text
);
create index on ec2_volumes (org_id) where stage = 'queued' or doomed;

-- A row with no request is an instance that was found by its tags.
create table ec2_instances (
  run_id text primary key,
  workspace_id text,
  org_id text,
  stage text not null default 'queued' check (stage in ('queued', 'launched', 'attached')),
  doomed boolean not null default false,
  request jsonb,
  sealed_user_data bytea,
  fallbacks jsonb not null default '[]',
  volume_id text,
  disk_size integer,
  unanswered boolean not null default false,
  instance_id text,
  attachments integer not null default 0,
  missing_since timestamptz,
  note text,
  failure text
);
create unique index one_instance_per_volume on ec2_instances (volume_id);
create index on ec2_instances (org_id) where stage <> 'attached' or doomed or missing_since is not null;

-- A token bucket for each kind of call, shared by all workers. "served" lists who had a turn, the latest last.
create table ec2_allowances (
  name text primary key,
  tokens float8 not null,
  counted_at timestamptz not null,
  served text[] not null
);

create table guest_bundles (
  digest text not null,
  part integer not null,
  source text not null,
  bytes bytea not null,
  created_at timestamptz not null default now(),
  primary key (digest, part)
);
`;
