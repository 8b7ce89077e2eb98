const KiB = 1024;
const MiB = 1024 * KiB;

/** Every bound on size, depth, rate and time. docs/limits.md explains each, and a test keeps the two in step. */
export const limits = {
  apiBodyBytes: 8 * MiB,
  pageItems: 200,
  nameCharacters: 63,
  idempotencyKeyCharacters: 255,
  idempotencyHours: 24,
  signInLinkMinutes: 15,
  browserSignInHours: 12,

  runningWorkspacesPerOrg: 10_000,
  startTimeoutMs: 120_000,
  stopGraceMs: 5_000,
  guestWaitMs: 15_000,

  // Linux takes 128 KiB for one string and 2 MiB for arguments and environment together.
  variableNameCharacters: 128,
  variableValueBytes: 130_000,
  variablesTotalBytes: 1 * MiB,
  variablesPerWorkspace: 500,
  commandBytes: 512 * KiB,
  commandArguments: 4096,
  execStdinBytes: 4 * MiB,
  execOutputBytes: 1 * MiB,
  execDefaultTimeoutMs: 60_000,
  execMaxTimeoutMs: 3_600_000,

  creditsPerRequest: 2000,
  creditsPerGrant: 1_000_000_000,
  budgetsPerOrg: 1000,
  usageReportRows: 50_000,
  modelsPerProvider: 1000,
  routerBodyBytes: 32 * MiB,
  routerBodyDepth: 128,
  routerBodyNodes: 1_000_000,
  routerBodyFields: 256,
  routerBufferedBytesPerKey: 128 * MiB,
  providerReplyBytes: 128 * MiB,
  providerEventBytes: 16 * MiB,
  providerSilenceMs: 600_000,
  requestsPerKeyAtOnce: 256,
  requestsPerKeyPerMinute: 60_000,
  usefulOutputTokens: 512,
  estimatedTokensPerSecond: 200,
  holdWaitMs: 2_000,
  holdLeaseMs: 30_000,
  storedResponseDays: 30,

  webhooksPerOrg: 20,
  webhookTestsPerMinute: 10,
  deliveryAttempts: 8,
  deliveryTimeoutMs: 10_000,
  deliveryLogDays: 30,
} as const;
