import { billingRoutes } from "./billing/balance.ts";
import { budgetRoutes } from "./billing/budgets.ts";
import { usageRoutes } from "./billing/usage.ts";
import { logRoutes } from "./orgs/logs.ts";
import { orgRoutes } from "./orgs/orgs.ts";
import { tokenRoutes } from "./orgs/tokens.ts";
import { providerRoutes } from "./providers/providers.ts";
import { webhookRoutes } from "./webhooks/webhooks.ts";
import { variableRoutes } from "./workspaces/variables.ts";
import { workspaceRoutes } from "./workspaces/workspaces.ts";

/** Every route under /v1, by the heading that it has in the reference. */
export const routes = {
  Workspaces: workspaceRoutes,
  Variables: variableRoutes,
  Organizations: orgRoutes,
  Tokens: tokenRoutes,
  "Audit and events": logRoutes,
  Credit: billingRoutes,
  Usage: usageRoutes,
  Budgets: budgetRoutes,
  Webhooks: webhookRoutes,
  Providers: providerRoutes,
};
