import type * as api from "@paddock/contract";
import type {
  BudgetId,
  HoldId,
  Micros,
  OrgId,
  ReplicaId,
  RunId,
  Scope,
  TokenId,
  UserId,
  WebhookId,
  WorkspaceId,
} from "@paddock/contract";
import type { ColumnType, Generated, Selectable } from "kysely";

type Json = Record<string, unknown>;

/** Who a hold, and the usage that it becomes, is charged to. */
interface Charge {
  id: HoldId;
  orgId: OrgId;
  workspaceId: WorkspaceId;
  memberId: UserId;
  runId: RunId;
  provider: string;
  model: string;
  prices: Json;
  fallbackPrice: boolean;
  inputTokens: bigint;
  createdAt: Date;
}

interface Logged {
  id: string;
  orgId: OrgId;
  workspaceId: WorkspaceId;
  host: string;
  at: Date;
}

/** What the ec2 driver knows of a volume or an instance. */
interface Ec2Resource {
  orgId: OrgId | null;
  doomed: Generated<boolean>;
  request: object | null;
  unanswered: Generated<boolean>;
  volumeId: string | null;
  missingSince: Date | null;
  note: string | null;
  failure: string | null;
}

interface DayOfUsage {
  orgId: OrgId;
  day: Date;
  memberId: UserId;
  model: string;
  requests: bigint;
  inputTokens: bigint;
  outputTokens: bigint;
  amount: Micros;
}

/** The schema that migrations/ builds. A test compares the two, column by column. */
export interface Tables {
  installation: {
    id: string;
    restoredAt: Date | null;
    wrappedKey: Buffer;
    rootKeyId: Generated<string>;
    createdAt: Generated<Date>;
  };
  replicas: { id: ReplicaId; service: "gateway" | "router"; url: string; expiresAt: Date };

  dataKeys: { orgId: OrgId; wrappedKey: Buffer; rootKeyId: Generated<string> };
  orgs: {
    id: OrgId;
    name: string;
    policy: Generated<api.Policy>;
    groupRoles: Generated<Record<string, api.Role>>;
    createdAt: Generated<Date>;
    deletedAt: Date | null;
  };
  ceilings: { policy: api.Policy };
  retentionWarnings: { orgId: OrgId; subject: string; at: Generated<Date> };
  users: {
    id: UserId;
    name: string;
    email: string | null;
    orgId: OrgId | null;
    isOperator: Generated<boolean>;
    issuer: string | null;
    subject: string | null;
    verifiedEmail: string | null;
    groups: Generated<string[]>;
    createdAt: Generated<Date>;
  };
  memberships: { orgId: OrgId; userId: UserId; role: api.Role; byGroup: Generated<boolean> };
  invitations: {
    id: api.Id<"inv">;
    orgId: OrgId;
    inviterId: UserId;
    role: api.Role;
    email: string | null;
    hash: Buffer;
    createdAt: Generated<Date>;
    expiresAt: Date;
  };
  devices: {
    hash: Buffer;
    userCode: string;
    name: string;
    address: string | null;
    userId: UserId | null;
    denied: Generated<boolean>;
    expiresAt: Date;
  };
  tokens: {
    id: TokenId;
    userId: UserId;
    orgId: OrgId | null;
    kind: "api" | "link" | "browser";
    makerId: UserId | null;
    role: api.Role | null;
    lastUsedAt: Date | null;
    address: string | null;
    name: string;
    hash: Buffer;
    createdAt: Generated<Date>;
    expiresAt: Date | null;
    revokedAt: Date | null;
  };
  idempotencyRecords: {
    tokenId: TokenId;
    keyHash: Buffer;
    requestHash: Buffer;
    sealedReply: Buffer | null;
    expiresAt: Date;
  };
  auditHeads: { orgId: Scope; sequence: bigint; hash: Buffer | null };
  auditEntries: {
    orgId: Scope;
    sequence: bigint;
    action: string;
    actor: string;
    target: string;
    details: Json;
    address: string | null;
    tokenId: string | null;
    hash: Buffer | null;
    at: Generated<Date>;
  };
  events: {
    sequence: Generated<bigint>;
    id: Generated<string>;
    orgId: Scope;
    type: string;
    data: Json;
    onceKey: string | null;
    createdAt: Generated<Date>;
    dispatchedAt: Date | null;
  };

  workspaces: {
    id: WorkspaceId;
    orgId: OrgId;
    ownerId: UserId;
    name: string;
    size: api.Size;
    egress: api.Egress;
    setupPlan: api.SetupPlan;
    setupSteps: (Omit<api.SetupStep, "name"> & {
      name: api.SetupStep["name"] | "inspect";
      sessionId?: string;
      deadlineMs?: number;
      fingerprint?: string;
    })[];
    ignoreRepoConfig: Generated<boolean>;
    repoFindings: (Omit<api.RepoSummary, "status"> & { isTrusted: boolean }) | null;
    sealedRepoConfig: Buffer | null;
    repoHosts: Generated<string[]>;
    quarantinedAt: Date | null;
    filesVersion: Generated<number>;
    requestCap: Micros | null;
    driver: string;
    isolation: api.Isolation;
    unenforced: Generated<string[]>;
    desired: "running" | "stopped" | "deleted";
    generation: Generated<number>;
    failed: Generated<boolean>;
    reason: string | null;
    sealedDiskKey: Buffer | null;
    hasDisk: Generated<boolean>;
    idleTimeoutMs: ColumnType<bigint | null, number | null, number | null>;
    usedAt: Generated<Date>;
    sharedWith: Generated<UserId[]>;
    changedAt: Generated<Date>;
    hiddenAt: Date | null;
    createdAt: Generated<Date>;
    deletedAt: Date | null;
  };
  variables: {
    orgId: OrgId;
    workspaceId: WorkspaceId;
    name: string;
    sealedValue: Buffer;
    bytes: number;
    updatedAt: Generated<Date>;
  };
  runs: {
    id: RunId;
    orgId: OrgId;
    workspaceId: WorkspaceId;
    generation: number;
    enrolmentHash: Buffer;
    guestKey: Buffer | null;
    gatewayId: ReplicaId | null;
    tunnelEpoch: Generated<number>;
    minutePrice: Micros;
    minutesSettled: Generated<number>;
    createdAt: Generated<Date>;
    deadlineAt: Date;
    launchedAt: Date | null;
    deliveredAt: Date | null;
    filesVersion: number | null;
    readyAt: Date | null;
    quarantineSeen: Date | null;
    finishedAt: Date | null;
  };
  modelKeys: {
    runId: RunId;
    orgId: OrgId;
    workspaceId: WorkspaceId;
    memberId: UserId;
    hash: Buffer;
    requestCap: Micros;
    screen: Generated<api.ScreenMode>;
    allowedModels: Generated<string[][]>;
    revokedAt: Date | null;
  };

  sessions: {
    id: api.SessionId;
    orgId: OrgId;
    workspaceId: WorkspaceId;
    memberId: UserId;
    generation: number;
    baseId: api.SessionId | null;
    agent: api.AgentName | null;
    model: string | null;
    permissions: api.Permissions | null;
    terminal: boolean;
    budget: Micros | null;
    push: NonNullable<api.Session["push"]>["status"] | null;
    compareUrl: string | null;
    stopWhenDone: boolean;
    timeoutMs: bigint | null;
    status: Generated<api.Session["status"]>;
    endReason: api.Session["endReason"];
    exitCode: number | null;
    cost: Micros | null;
    outputBytes: Generated<bigint>;
    sealedTitle: Buffer;
    sealedLaunch: Buffer | null;
    sealedTranscript: Buffer | null;
    sealedDiff: Buffer | null;
    createdAt: Generated<Date>;
    startedAt: Date | null;
    killedAt: Date | null;
    deadlineAt: Date | null;
    dueAt: Generated<Date | null>;
    endedAt: Date | null;
  };
  tickets: {
    hash: Buffer;
    orgId: OrgId;
    workspaceId: WorkspaceId;
    runId: RunId;
    tokenId: TokenId;
    request: api.TicketRequest;
    expiresAt: Date;
  };
  repoTrusts: { orgId: OrgId; fingerprint: string; repoUrl: string; holder: UserId | WorkspaceId };
  findings: {
    id: string;
    orgId: OrgId;
    workspaceId: WorkspaceId;
    digest: Buffer;
    rule: string;
    rulesVersion: number;
    action: api.Finding["action"];
    sealedExcerpt: Buffer;
    at: Generated<Date>;
  };
  templates: {
    orgId: OrgId;
    name: string;
    settings: api.TemplateSettings;
    variables: string[];
    sealedValues: Buffer;
    updatedAt: Generated<Date>;
  };

  workspaceKeys: {
    orgId: OrgId;
    workspaceId: WorkspaceId;
    purpose: "deploy" | "authority";
    publicPart: string;
    sealedPrivatePart: Buffer;
  };
  setupLogs: {
    orgId: OrgId;
    workspaceId: WorkspaceId;
    step: api.SetupStep["name"];
    sealedLog: Buffer;
    at: Generated<Date>;
  };

  approvals: {
    id: api.ApprovalId;
    orgId: OrgId;
    workspaceId: WorkspaceId;
    host: string;
    port: number;
    attempts: Generated<number>;
    decision: api.Decision | null;
    forOrganization: Generated<boolean>;
    createdAt: Generated<Date>;
    lastAskedAt: Generated<Date>;
  };
  secrets: {
    orgId: OrgId;
    workspaceId: WorkspaceId | null;
    name: string;
    sealedValue: Buffer;
    hosts: string[];
    methods: string[] | null;
    paths: string[] | null;
    expiresAt: Date | null;
    gitUsername: string;
    updatedAt: Generated<Date>;
  };
  connections: Logged & {
    port: number;
    verdict: api.Connection["verdict"];
    reason: string | null;
    bytesSent: bigint;
    bytesReceived: bigint;
    endedAt: Date | null;
  };
  secretUses: Logged & { secret: string; method: string; path: string; refusal: string | null };

  providers: {
    name: string;
    protocol: api.Protocol;
    baseUrl: string;
    sealedApiKey: Buffer;
    catalogue: boolean;
    adopted: boolean;
    outputLimitField: api.OutputLimitField | null;
    priceVersion: number;
    updatedAt: Generated<Date>;
  };
  priceLists: {
    version: Generated<number>;
    provider: string;
    catalogueVersion: string | null;
    prices: unknown;
    createdAt: Generated<Date>;
  };
  storedResponses: {
    id: string;
    orgId: OrgId;
    workspaceId: WorkspaceId;
    provider: string;
    tokens: number | null;
    expiresAt: Date;
  };

  balances: {
    orgId: OrgId;
    balance: Micros;
    held: Micros;
    reserved: Micros;
    lowBalance: Micros | null;
    balanceAtGrant: Micros;
    lowAlerted: boolean;
    monthlyRefill: Micros | null;
    refilledFor: Date | null;
    unboundedRequests: boolean;
  };
  ledgerEntries: {
    sequence: Generated<bigint>;
    orgId: OrgId;
    debit: Account;
    credit: Account;
    amount: Micros;
    holdId: HoldId | null;
    createdAt: Generated<Date>;
  };
  holds: Charge & {
    amount: Micros;
    inputCost: Micros;
    outputPrice: Micros;
    unbounded: boolean;
    expiresAt: Date | null;
  };
  usage: Charge & {
    cacheReadTokens: bigint;
    cacheWriteTokens: bigint;
    outputTokens: bigint;
    searches: bigint;
    amount: Micros;
    estimated: boolean;
  };
  dailyUsage: DayOfUsage & { workspaceId: WorkspaceId };
  dailyTotals: DayOfUsage;
  budgets: {
    id: BudgetId;
    orgId: OrgId;
    name: string;
    amount: Micros;
    period: api.Period;
    hard: boolean;
    thresholds: number[];
    workspaceId: WorkspaceId | null;
    memberId: UserId | null;
    sessionId: api.SessionId | null;
    origin: "policy" | "raised" | null;
    baseline: Generated<Micros>;
    createdAt: Generated<Date>;
  };
  budgetPeriods: {
    budgetId: BudgetId;
    orgId: OrgId;
    startsOn: Date;
    spent: Micros;
    held: Micros;
    reserved: Micros;
    fired: number[];
  };
  machinePrices: { size: api.Size; minutePrice: Micros };

  ec2Volumes: Ec2Resource & {
    workspaceId: WorkspaceId;
    stage: Generated<"queued" | "ready" | "gone">;
    zone: string | null;
  };
  ec2Instances: Ec2Resource & {
    runId: RunId;
    workspaceId: WorkspaceId | null;
    stage: Generated<"queued" | "launched" | "attached">;
    sealedUserData: Buffer | null;
    fallbacks: Generated<{ instanceType: string; subnetId: string; clientToken: string }[]>;
    diskSize: number | null;
    instanceId: string | null;
    attachments: Generated<number>;
  };
  ec2Allowances: { name: string; tokens: number; countedAt: Date; served: string[] };
  guestBundles: { digest: string; part: number; source: string; bytes: Buffer; createdAt: Generated<Date> };

  webhooks: {
    id: WebhookId;
    orgId: OrgId;
    format: api.WebhookFormat;
    target: string;
    sealedSettings: Buffer;
    events: string[];
    createdAt: Generated<Date>;
  };
  deliveries: {
    id: Generated<bigint>;
    orgId: OrgId;
    webhookId: WebhookId;
    eventId: string;
    eventType: string;
    status: Generated<api.Delivery["status"]>;
    attempts: Generated<number>;
    lastResult: string | null;
    nextAttemptAt: Generated<Date>;
    createdAt: Generated<Date>;
  };
}

/** Each organization has these four accounts. `balance` is what it may spend. */
export type Account = "grants" | "balance" | "charges" | "losses";

export type Row<Name extends keyof Tables> = Selectable<Tables[Name]>;
