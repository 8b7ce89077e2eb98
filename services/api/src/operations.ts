import { type AlertSettings, webhookOperations } from "@paddock/alerts";
import type { ProfileChange, TicketRequest } from "@paddock/contract";
import type { Database } from "@paddock/db";
import type { Feed } from "@paddock/events";
import { type Actor, Caller, orgOperations, tokenOperations } from "@paddock/identity";
import { billingOperations, budgetOperations, usageOperations } from "@paddock/ledger";
import { providerOperations } from "@paddock/providers";
import {
  approvalOperations,
  egressOperations,
  execOperations,
  issueTicket,
  logOperations,
  policyOperations,
  type SessionDependencies,
  secretOperations,
  sessionOperations,
  setupOperations,
  templateOperations,
  variableOperations,
  type Wakeups,
  type WorkspaceDependencies,
  workspaceOperations,
} from "@paddock/workspaces";
import type { Logger } from "pino";

export interface ApiDependencies extends WorkspaceDependencies, SessionDependencies {
  feed: Feed;
  database: Database;
  wakeups: Pick<Wakeups, "wake" | "isConnected">;
  alerts: AlertSettings;
  publicUrl?: string | undefined;
  log: Logger;
}

/** All that a handler can do, and only as this actor. */
export function operationsFor(actor: Actor, deps: ApiDependencies) {
  const caller = new Caller(deps.database, actor);
  return {
    orgs: orgOperations(caller, deps.vault),
    tokens: tokenOperations(caller),
    policy: policyOperations(caller),
    workspaces: workspaceOperations(caller, deps),
    variables: variableOperations(caller, deps.vault),
    egress: egressOperations(caller),
    approvals: approvalOperations(caller),
    logs: logOperations(caller),
    secrets: secretOperations(caller, deps.vault, deps.wakeups),
    setup: setupOperations(caller, deps.vault, deps.wakeups),
    changeProfile: (change: ProfileChange) => caller.changeProfile(change),
    exec: execOperations(caller, deps.guests),
    sessions: sessionOperations(caller, deps),
    issueTicket: (id: string, request: TicketRequest) => issueTicket(caller, id, request),
    templates: templateOperations(caller, deps.vault),
    providers: providerOperations(caller, deps.vault),
    billing: billingOperations(caller),
    budgets: budgetOperations(caller),
    usage: usageOperations(caller),
    webhooks: webhookOperations(caller, deps.vault, deps.alerts),
  };
}

export type Operations = ReturnType<typeof operationsFor>;
