export default `
-- "email" is what the user gives git. Only "verified_email", which is their identity provider's word, decides anything.
alter table users add issuer text, add subject text, add verified_email text, add unique (issuer, subject);
create index on workspaces (owner_id);
create policy former_members on users for select to paddock_tenant
  using (exists (select from workspaces where owner_id = users.id));

alter table memberships add by_group boolean not null default false;
alter table orgs add group_roles jsonb not null default '{}', add deleted_at timestamptz;

-- A token with a role never acts above it.
alter table tokens add role text, add last_used_at timestamptz, add address text;
create index on tokens (user_id);

create table invitations (
  id text collate "C" primary key,
  org_id text not null references orgs,
  inviter_id text not null references users,
  role text not null,
  email text,
  hash bytea not null unique,
  created_at timestamptz not null default now(),
  expires_at timestamptz not null
);
create index on invitations (org_id, id);
call share_with_tenants('invitations', 'select, insert, delete');

create table devices (
  hash bytea primary key,
  user_code text not null unique,
  name text not null,
  address text,
  user_id text references users,
  denied boolean not null default false,
  expires_at timestamptz not null
);

alter table workspaces add shared_with text[] not null default '{}', add changed_at timestamptz not null default now(),
  add hidden_at timestamptz;
drop index workspace_names;
create unique index workspace_names on workspaces (org_id, name) where deleted_at is null and hidden_at is null;

create table ceilings (policy jsonb not null);
create unique index ceilings_is_one_row on ceilings ((true));
insert into ceilings values ('{}');
grant select on ceilings to paddock_tenant;

-- A model must match one pattern of each list.
alter table model_keys add allowed_models jsonb not null default '[]';
grant update (allowed_models) on model_keys to paddock_tenant;
grant update (timeout_ms, deadline_at) on sessions to paddock_tenant;

-- A budget that policy made follows that policy until an admin changes it.
alter table budgets add origin text check (origin in ('policy', 'raised'));
create unique index one_default_budget on budgets (org_id, coalesce(workspace_id, member_id)) where origin is not null;
grant update (origin) on budgets to paddock_tenant;
create index on budgets (org_id, workspace_id);
create or replace function budget_covers(budget budgets, workspace text, member text) returns boolean language sql immutable as $$
  select (budget.workspace_id is null or budget.workspace_id = workspace) and coalesce(budget.member_id = member, true)
$$;

-- Entries from before this step have no hash of their own, and are covered by the first that has.
alter table audit_entries add address text, add token_id text, add hash bytea;
create index on audit_entries (target, at);
alter table audit_heads add hash bytea;

create table retention_warnings (
  org_id text not null references orgs,
  subject text not null,
  at timestamptz not null default now(),
  primary key (org_id, subject)
);
call share_with_tenants('retention_warnings', 'select, delete');

create function is_on_hold(org text) returns boolean language sql stable as $$
  select exists (select from orgs where id = org and policy @> '{"legalHold": true}')
$$;
`;
