export default `
alter table model_keys add screen text not null default 'warn';
grant update (screen) on model_keys to paddock_tenant;

-- A quarantine outlasts its run, or a workspace could end it by ending its machine.
alter table workspaces add quarantined_at timestamptz;
-- The latest one that the run's gateway has put into effect.
alter table runs add quarantine_seen timestamptz;

create table findings (
  id text collate "C" primary key,
  org_id text not null,
  workspace_id text not null,
  digest bytea not null,
  rule text not null,
  rules_version integer not null,
  action text not null,
  sealed_excerpt bytea not null,
  at timestamptz not null default now(),
  unique (workspace_id, digest, rule),
  foreign key (org_id, workspace_id) references workspaces (org_id, id)
);
create index on findings (workspace_id, id);
call share_with_tenants('findings', 'select');

-- What was last read of the clone. The hosts are those of its settings, for as long as they are trusted.
alter table workspaces add ignore_repo_config boolean not null default false, add repo_findings jsonb,
  add sealed_repo_config bytea, add repo_hosts text[] not null default '{}';

-- The holder is a member, for all their workspaces, or one workspace.
create table repo_trusts (
  org_id text not null references orgs,
  fingerprint text not null,
  holder text not null,
  repo_url text not null,
  primary key (org_id, fingerprint, holder)
);
call share_with_tenants('repo_trusts', 'select, insert, delete');
`;
