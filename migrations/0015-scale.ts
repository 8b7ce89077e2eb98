export default `
-- A policy can give each workspace a budget, so a hold must find its few among them all by index.
create index on budgets (org_id, (coalesce(workspace_id, member_id, '') collate "C"));
create or replace function budget_covers(budget budgets, workspace text, member text) returns boolean language sql immutable as $$
  select coalesce(budget.workspace_id, budget.member_id, '') collate "C" = any (array[workspace, member, ''])
    and coalesce(budget.member_id = member, true)
$$;

create index on daily_usage (workspace_id, day);

-- The same days without the workspace, for the reports that do not ask for it.
create table daily_totals (
  org_id text collate "C" not null,
  day date not null,
  member_id text collate "C" not null,
  model text collate "C" not null,
  requests bigint not null,
  input_tokens bigint not null,
  output_tokens bigint not null,
  amount bigint not null,
  primary key (org_id, day, member_id, model)
) with (fillfactor = 50);
call share_with_tenants('daily_totals', 'select');

create function ledger_total_day() returns trigger language plpgsql as $$
begin
  insert into daily_totals as t values (new.org_id, new.day, new.member_id, new.model,
    new.requests - coalesce(old.requests, 0), new.input_tokens - coalesce(old.input_tokens, 0),
    new.output_tokens - coalesce(old.output_tokens, 0), new.amount - coalesce(old.amount, 0))
  on conflict (org_id, day, member_id, model) do update
  set requests = t.requests + excluded.requests, input_tokens = t.input_tokens + excluded.input_tokens,
    output_tokens = t.output_tokens + excluded.output_tokens, amount = t.amount + excluded.amount;
  return null;
end $$;
create trigger total_day after insert or update on daily_usage for each row execute function ledger_total_day();

insert into daily_totals
select org_id, day, member_id, model, sum(requests), sum(input_tokens), sum(output_tokens), sum(amount)
from daily_usage group by 1, 2, 3, 4;
`;
