// What passes between a client and a provider besides the body. Both lists name what may pass, so that headers
// which choose an account, or describe the shared one, are left behind even when they are new.
import type { IncomingHttpHeaders, IncomingMessage, OutgoingHttpHeaders } from "node:http";
import type { Readable } from "node:stream";
import { PaddockError } from "@paddock/contract";
import type { Upstream } from "@paddock/providers";
import type { Dispatcher } from "undici";

const requestHeaders = [
  "accept",
  "user-agent",
  "anthropic-version",
  "anthropic-beta",
  "openai-beta",
  "x-app",
  "originator",
  "x-claude-code-session-id",
  "x-claude-code-agent-id",
];
const replyHeaders = ["content-type", "request-id", "x-request-id", "retry-after", "retry-after-ms", "x-should-retry"];

const largeBodyBytes = 16_384;

/** undici keeps a buffer until the answer ends, minutes later. This lets go of it once it is sent. */
function sentOnce(chunks: Buffer[]): Readable {
  const iterator: IterableIterator<Buffer> = {
    [Symbol.iterator]: () => iterator,
    next: () => (chunks.length > 0 ? { value: chunks.shift() as Buffer } : { done: true, value: undefined }),
  };
  // undici takes any iterable, though its types name only streams.
  return iterator as unknown as Readable;
}

export function upstreamRequest(
  upstream: Upstream,
  path: string,
  request: IncomingMessage,
  body: Buffer,
): Dispatcher.DispatchOptions {
  const headers = ["content-type", "application/json", "accept-encoding", "identity"];
  for (const name of requestHeaders) {
    const value = request.headers[name];
    if (typeof value === "string") headers.push(name, value);
  }
  const isAnthropic = upstream.protocol === "anthropic";
  if (isAnthropic && !request.headers["anthropic-version"]) headers.push("anthropic-version", "2023-06-01");
  if (upstream.apiKey)
    headers.push(...(isAnthropic ? ["x-api-key", upstream.apiKey] : ["authorization", `Bearer ${upstream.apiKey}`]));
  const query = isAnthropic && /[?&]beta=true(&|$)/.test(request.url ?? "") ? "?beta=true" : "";
  const isLarge = body.length > largeBodyBytes;
  if (isLarge) headers.push("content-length", String(body.length));
  return {
    origin: upstream.origin,
    path: upstream.basePath + path + query,
    method: "POST",
    headers,
    body: isLarge ? sentOnce([body]) : body,
  };
}

/** Shorter keys are placeholders for servers that want none, and hiding them would garble ordinary words. */
export function withoutKey(text: string, { apiKey }: Upstream): string {
  if (apiKey.length < 8) return text;
  const inJson = JSON.stringify(apiKey).slice(1, -1);
  const spellings = new Set([apiKey, inJson, inJson.replaceAll("/", "\\/"), encodeURIComponent(apiKey)]);
  return [...spellings].reduce((result, spelling) => result.replaceAll(spelling, "[provider key]"), text);
}

export function relayedHeaders(headers: IncomingHttpHeaders, into: OutgoingHttpHeaders = {}): OutgoingHttpHeaders {
  for (const name of replyHeaders) if (headers[name] !== undefined) into[name] = headers[name];
  return into;
}

/** The provider's statuses that are not relayed. A 401 would blame the workspace's key. */
export function ownErrorFor(status: number, { name }: Upstream): PaddockError | undefined {
  if (status === 401)
    return new PaddockError(
      "provider_failed",
      `The provider ${name} refused Paddock's key. The operator must replace it.`,
    );
  if (status >= 300 && status < 400)
    return new PaddockError(
      "provider_failed",
      `The provider ${name} answered with a redirect. The operator must correct its base URL.`,
    );
  return undefined;
}
