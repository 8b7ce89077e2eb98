/**
 * Two ways to tell of a change. The outbox is durable and for people: an event commits with its cause. The feed
 * is prompt and for services: it carries only ids and may lose some, so its listeners also re-read on a timer.
 */
export * from "./feed.ts";
export * from "./outbox.ts";
