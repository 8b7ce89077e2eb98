/**
 * The audit log. An entry is written in the transaction of the change that it describes. Each organization's entries
 * are numbered without gaps and chained by a keyed hash, so someone who has the database but not the root key cannot
 * change them unseen. Details name things; they never hold a secret.
 */
export { keyAuditLog } from "./chain.ts";
export * from "./checkpoints.ts";
export * from "./entries.ts";
export * from "./verify.ts";
