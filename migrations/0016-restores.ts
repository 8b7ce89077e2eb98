export default `
-- Set by a restore, and cleared when the operator confirms it. Until then nothing is removed unasked.
alter table installation add restored_at timestamptz;
`;
