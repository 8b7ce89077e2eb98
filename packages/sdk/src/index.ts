/**
 * A typed client for the REST API. Its types are generated from the OpenAPI document, which is generated from the
 * routes. A refusal is thrown as an ApiError, so a call that returns has succeeded.
 */
export * from "./attachment.ts";
export * from "./client.ts";
export type { paths as Paths } from "./schema.generated.ts";
export * from "./stream.ts";
