/**
 * Decides where a connection may go. A name is resolved once, every address that it has must be public, and the
 * caller dials those same addresses, so a second answer from DNS can change nothing.
 */
export * from "./addresses.ts";
export * from "./destinations.ts";
export * from "./internal-hosts.ts";
export * from "./route.ts";
