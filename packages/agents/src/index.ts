/**
 * The coding agents that Paddock can start. A preset is data: which package to fetch, and how to point it at the
 * router. The guest gets a package from its gateway, so no egress rule is involved.
 */
export * from "./launch.ts";
export * from "./packages.ts";
export * from "./presets.ts";
export * from "./repo-files.ts";
