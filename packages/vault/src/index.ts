/**
 * Envelope encryption and tokens. A value is sealed with AES-256-GCM under its organization's data key and bound
 * to the place it is kept, so a copied row does not open. Data keys are stored wrapped by the root key.
 */
export * from "./root-key.ts";
export * from "./tokens.ts";
export * from "./vault.ts";
