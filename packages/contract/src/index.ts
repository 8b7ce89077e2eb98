/** The names that everything else agrees on: ids, amounts, error codes, limits and the API's schemas. */
export * from "./errors.ts";
export * from "./glob.ts";
export * from "./hosts.ts";
export * from "./ids.ts";
export * from "./limits.ts";
export * from "./money.ts";
export * from "./schemas/alerts.ts";
export * from "./schemas/billing.ts";
export * from "./schemas/egress.ts";
export * from "./schemas/fields.ts";
export * from "./schemas/orgs.ts";
export * from "./schemas/pages.ts";
export * from "./schemas/providers.ts";
export * from "./schemas/secrets.ts";
export * from "./schemas/setup.ts";
export * from "./schemas/variables.ts";
export * from "./schemas/workspaces.ts";
