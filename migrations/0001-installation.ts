/** What a dump leaves out, or ties to its owner's name. A restore runs these again. */
export const roles = {
  create: `
-- Roles belong to the whole server, which may hold another installation already.
do $$
declare name text;
begin
  foreach name in array array['paddock_tenant', 'paddock_system'] loop
    if not exists (select from pg_roles where rolname = name) then
      execute format('create role %I nologin', name);
    end if;
    begin
      execute format('set local role %I', name);
      reset role;
    exception when insufficient_privilege then
      execute format('grant %I to current_user', name);
    end;
  end loop;
end $$;`,
  shareLaterTables: "alter default privileges grant select, insert, update, delete on tables to paddock_system;",
};

export default `${roles.create}

${roles.shareLaterTables}

create function tenant_org_ids() returns text[] language sql stable as $$
  select string_to_array(current_setting('paddock.org_ids', true), ',')
$$;

-- Lets the tenant role use a table, in the rows of its transaction's organizations alone.
create procedure share_with_tenants(name regclass, privileges text, org_column text default 'org_id')
language plpgsql as $$
begin
  execute format('alter table %s enable row level security', name);
  execute format('create policy system on %s to paddock_system using (true)', name);
  execute format('create policy tenant on %s to paddock_tenant using (%I = any (tenant_org_ids()))', name, org_column);
  execute format('grant %s on %s to paddock_tenant', privileges, name);
end $$;

create function refuse_change() returns trigger language plpgsql as $$
begin
  raise exception '% is append-only', tg_table_name;
end $$;

create table installation (
  id text primary key,
  wrapped_key bytea not null,
  created_at timestamptz not null default now()
);
create unique index installation_is_one_row on installation ((true));

create table replicas (
  id text primary key,
  service text not null,
  url text not null,
  expires_at timestamptz not null
);
grant select on replicas to paddock_tenant;
`;
