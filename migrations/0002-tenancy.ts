export default `
create table orgs (
  id text primary key,
  name text not null,
  policy jsonb not null default '{}',
  created_at timestamptz not null default now()
);
call share_with_tenants('orgs', 'select, insert, update', 'id');

create table data_keys (
  org_id text primary key references orgs,
  wrapped_key bytea not null
);
call share_with_tenants('data_keys', 'select, insert');

-- A user with an org_id is that organization's service account; a person has none.
create table users (
  id text primary key,
  name text not null,
  email text,
  org_id text references orgs,
  is_operator boolean not null default false,
  created_at timestamptz not null default now(),
  check (org_id is null or not is_operator)
);
call share_with_tenants('users', 'select, insert');

create table memberships (
  org_id text not null references orgs,
  user_id text not null references users,
  role text not null check (role in ('owner', 'admin', 'member', 'viewer')),
  primary key (org_id, user_id)
);
create index on memberships (user_id);
call share_with_tenants('memberships', 'select, insert, update, delete');
create policy fellow_members on users for select to paddock_tenant
  using (exists (select from memberships where user_id = users.id));

create table tokens (
  id text primary key,
  user_id text not null references users,
  org_id text references orgs,
  kind text not null,
  name text not null,
  hash bytea not null unique,
  created_at timestamptz not null default now(),
  expires_at timestamptz,
  revoked_at timestamptz
);
create index on tokens (org_id, id);
call share_with_tenants('tokens', 'select, insert, update');

create table idempotency_records (
  token_id text not null references tokens on delete cascade,
  key_hash bytea not null,
  request_hash bytea not null,
  sealed_reply bytea,
  expires_at timestamptz not null,
  primary key (token_id, key_hash)
);
create index on idempotency_records (expires_at);

-- In the audit log and the outbox, org_id may also be 'installation'.
create table audit_heads (
  org_id text primary key,
  sequence bigint not null
);
call share_with_tenants('audit_heads', 'select, insert, update');

create table audit_entries (
  org_id text not null,
  sequence bigint not null,
  action text not null,
  actor text not null,
  target text not null,
  details jsonb not null,
  at timestamptz not null default clock_timestamp(),
  primary key (org_id, sequence)
);
call share_with_tenants('audit_entries', 'select, insert');
revoke update, delete on audit_entries from paddock_system;

create table events (
  sequence bigint generated always as identity primary key,
  id text not null unique default 'evt_' || replace(gen_random_uuid()::text, '-', ''),
  org_id text not null,
  type text not null,
  data jsonb not null,
  once_key text,
  created_at timestamptz not null default now(),
  dispatched_at timestamptz,
  unique (org_id, type, once_key)
);
create index on events (org_id, sequence);
create index on events (sequence) where dispatched_at is null;
create index on events (created_at);
call share_with_tenants('events', 'select, insert');

-- Of the events that share an organization, a type and a key, only the first is kept.
create function emit_event(scope text, event_type text, event_data jsonb, key text default null) returns void
language plpgsql as $$
begin
  insert into events (org_id, type, data, once_key) values (scope, event_type, event_data, key) on conflict do nothing;
  if found then perform pg_notify('paddock', 'outbox ' || scope); end if;
end $$;
`;
