/** Combines the operator's, an organization's and a workspace's rules. It is pure, and a lower level can only tighten. */
export * from "./egress.ts";
export * from "./levels.ts";
