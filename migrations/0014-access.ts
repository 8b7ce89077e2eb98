export default `
-- As the identity provider gave them at the last sign-in, so that a changed mapping need not wait for the next.
alter table users add groups text[] not null default '{}';
alter table tokens add maker_id text references users;
create index on audit_entries (org_id, actor, action, target);
`;
