export default `
-- Each version is a provider's whole price table in integers. A change adds a version.
create table price_lists (
  version integer generated always as identity primary key,
  provider text not null,
  catalogue_version text,
  prices jsonb not null,
  created_at timestamptz not null default now()
);
revoke update, delete on price_lists from paddock_system;

create table providers (
  name text primary key,
  protocol text not null,
  base_url text not null,
  sealed_api_key bytea not null,
  catalogue boolean not null,
  adopted boolean not null,
  output_limit_field text,
  price_version integer not null references price_lists,
  updated_at timestamptz not null default now()
);

-- Ids of what a provider stores under our one key, with the workspace that may refer to them.
create table stored_responses (
  id text not null,
  org_id text not null,
  workspace_id text not null,
  provider text not null,
  tokens integer,
  expires_at timestamptz not null,
  primary key (workspace_id, provider, id)
);
create index on stored_responses (expires_at);
`;
