export default `
-- One row for each host that a workspace has asked for. It is pending until it has a decision.
create table approvals (
  id text primary key,
  org_id text not null,
  workspace_id text not null,
  host text not null,
  port integer not null,
  attempts integer not null default 1,
  decision text check (decision in ('once', 'run', 'always', 'deny')),
  -- Whether the decision was an admin's answer to the organization's rules, and not only to the workspace's.
  for_organization boolean not null default false,
  created_at timestamptz not null default now(),
  last_asked_at timestamptz not null default now(),
  unique (workspace_id, host),
  foreign key (org_id, workspace_id) references workspaces (org_id, id)
);
create index on approvals (org_id, id) where decision is null;
call share_with_tenants('approvals', 'select, update, delete');

-- A secret without a workspace serves all of the organization's.
create table secrets (
  org_id text not null references orgs,
  workspace_id text,
  name text collate "C" not null,
  sealed_value bytea not null,
  hosts text[] not null,
  methods text[],
  paths text[],
  expires_at timestamptz,
  git_username text not null,
  updated_at timestamptz not null default now(),
  constraint secret_names unique nulls not distinct (org_id, workspace_id, name),
  foreign key (org_id, workspace_id) references workspaces (org_id, id)
);
call share_with_tenants('secrets', 'select, insert, update, delete');

create table connections (
  id text collate "C" not null,
  org_id text not null,
  workspace_id text collate "C" not null,
  host text not null,
  port integer not null,
  verdict text not null,
  reason text,
  bytes_sent bigint not null,
  bytes_received bigint not null,
  at timestamptz not null,
  ended_at timestamptz,
  primary key (workspace_id, id)
);
call share_with_tenants('connections', 'select');

create table secret_uses (
  id text collate "C" not null,
  org_id text not null,
  workspace_id text collate "C" not null,
  secret text not null,
  host text not null,
  method text not null,
  path text not null,
  refusal text,
  at timestamptz not null,
  primary key (workspace_id, id)
);
call share_with_tenants('secret_uses', 'select');

-- The private keys that a workspace has for life: one for git, and one for its certificate authority.
create table workspace_keys (
  org_id text not null,
  workspace_id text not null,
  purpose text not null check (purpose in ('deploy', 'authority')),
  public_part text not null,
  sealed_private_part bytea not null,
  primary key (workspace_id, purpose),
  foreign key (org_id, workspace_id) references workspaces (org_id, id)
);
call share_with_tenants('workspace_keys', 'select, insert, update');

create table setup_logs (
  org_id text not null,
  workspace_id text not null,
  step text not null,
  sealed_log bytea not null,
  at timestamptz not null default now(),
  primary key (workspace_id, step),
  foreign key (org_id, workspace_id) references workspaces (org_id, id)
);
call share_with_tenants('setup_logs', 'select');
`;
