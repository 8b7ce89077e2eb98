/**
 * Workspaces and their runs. The API records intent, with its audit entry and any revocation, in one transaction.
 * The reconciler then makes the machine match, by steps that can each be repeated. A disk never has two machines.
 */
export { execOperations } from "./exec.ts";
export { GuestClient } from "./guest-client.ts";
export { findModelKey, type ModelKey, revokedAmong } from "./model-keys.ts";
export { type WorkspaceDependencies, workspaceOperations } from "./operations.ts";
export { policyOperations } from "./policy.ts";
export { consumeWakeups, type QueueSettings, Wakeups } from "./queue.ts";
export { Reconciler, type ReconcilerDependencies } from "./reconciler.ts";
export { retireRuns } from "./runs.ts";
export { sweep, unknownDisks, unsettledWorkspaces } from "./sweep.ts";
export * from "./tunnels.ts";
export { variableOperations } from "./variables.ts";
