export default `
create table webhooks (
  id text primary key,
  org_id text not null references orgs,
  format text not null,
  target text not null,
  sealed_settings bytea not null,
  events text[] not null,
  created_at timestamptz not null default now()
);
create index on webhooks (org_id);
call share_with_tenants('webhooks', 'select, insert, delete');

create table deliveries (
  id bigint generated always as identity primary key,
  org_id text not null,
  webhook_id text not null references webhooks on delete cascade,
  event_id text not null references events (id) on delete cascade,
  event_type text not null,
  status text not null default 'pending',
  attempts integer not null default 0,
  last_result text,
  next_attempt_at timestamptz not null default now(),
  created_at timestamptz not null default now(),
  unique (event_id, webhook_id)
);
create index on deliveries (webhook_id, id);
create index on deliveries (next_attempt_at) where status = 'pending';
call share_with_tenants('deliveries', 'select, insert');
`;
