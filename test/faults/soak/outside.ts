// The world outside, which keeps its own records: a provider and a receiver of webhooks.
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { closeServer, onLoopback } from "#test/http.ts";
import { startProvider } from "#test/provider.ts";

/** Input is free and a token of output is a hundredth of a credit. */
export const model = { id: "m", inputUsdPerMTok: "0", outputUsdPerMTok: "100" };
export const microsPerToken = 10_000n;

export async function startOutside() {
  const provider = await startProvider({ record: false });
  /** Each call's number is reported as its input tokens, and so leads from a charge to the call. */
  const served = [];
  let stall = Promise.resolve();
  provider.script = async ({ body }) => {
    const { caller, tokens, pauseMs, stallsEarly } = JSON.parse(body.user);
    const call = { caller, allowedTokens: body.max_tokens, tokens: Math.min(tokens, body.max_tokens) };
    const usage = { prompt_tokens: served.push(call), completion_tokens: call.tokens };
    if (stallsEarly) await stall;
    return { usage, pauseAt: 1, until: sleep(pauseMs).then(() => stall) };
  };

  const alerts = new Set();
  const receiver = createServer(async (request, response) => {
    const event = await json(request).catch(() => undefined);
    if (event) alerts.add(`${request.url.slice(1)} ${event.id}`);
    response.end();
  });
  const receiverUrl = `http://127.0.0.1:${await onLoopback(receiver)}`;

  return {
    provider,
    served,
    receiverUrl,
    /** Each is the receiver's path, a space and the event's id. */
    alerts,
    /** Calls get no further byte, before their headers or in their middle, until `meanwhile` is over. */
    stall(meanwhile) {
      stall = meanwhile();
      return stall;
    },
    stop() {
      provider.close();
      closeServer(receiver);
    },
  };
}
