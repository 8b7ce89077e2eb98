import { once } from "node:events";
import Anthropic from "@anthropic-ai/sdk";
import OpenAI from "openai";
import { describe, expect, test } from "vitest";
import { providerKey } from "#test/provider.ts";
import { hello, startRig } from "#test/router.ts";

const { plane, provider, customer, url } = await startRig();
const failWith = (status, body, headers = {}) => ({
  reply: (response) => response.writeHead(status, { "content-type": "application/json", ...headers }).end(body),
});

describe("the official SDKs", () => {
  test("OpenAI's", async () => {
    const { key, charges } = await customer();
    const client = new OpenAI({ baseURL: `${url}/v1`, apiKey: key });
    const chat = await client.chat.completions.stream({ model: "gpt", messages: hello }).finalContent();
    const response = await client.responses.create({ model: "gpt", input: "Hi" });
    const { data } = await client.embeddings.create({ model: "gpt", input: "Hi" });
    const models = (await client.models.list()).data.map(({ id }) => id);
    expect([chat, response.output_text, data[0].embedding, models]).toEqual([
      "Hello there",
      "Hello there",
      [0.5, -1],
      ["claude", "gpt"],
    ]);
    expect(await charges()).toHaveLength(3);
  });

  test("Anthropic's", async () => {
    const { key, charges } = await customer();
    const client = new Anthropic({ baseURL: url, apiKey: key });
    const request = { model: "claude", messages: hello };
    expect(await client.beta.messages.stream({ ...request, max_tokens: 9, betas: ["new-1"] }).finalText()).toBe(
      "Hello there",
    );
    expect(provider.calls[0]).toMatchObject({
      headers: { "anthropic-beta": "new-1", "x-api-key": providerKey },
    });
    expect(await client.messages.countTokens(request)).toEqual({ input_tokens: 42 });
    expect((await client.models.list()).data.map(({ id }) => id)).toEqual(["claude"]);
    expect(await charges()).toHaveLength(1);
  });
});

test("a body passes byte for byte, with its unknown fields and big numbers", async () => {
  const body = '{ "model":"claude", "max_tokens":5, "messages":[], "new_field":{"seed":12345678901234567890,"é":1.0} }';
  await (await customer()).raw("POST", "/v1/messages?beta=true", body);
  expect(provider.calls[0]).toMatchObject({ raw: body, query: "beta=true" });
});

test("headers that choose or describe the shared account pass in neither direction", async () => {
  const user = await customer();
  provider.script = {
    headers: {
      "x-ratelimit-remaining-tokens": "9",
      "anthropic-ratelimit-requests-limit": "9",
      "openai-organization": "ours",
      "request-id": "r1",
    },
  };
  const choosing = {
    "openai-organization": "x",
    "openai-project": "x",
    "anthropic-workspace-id": "x",
    "anthropic-user-profile-id": "x",
    cookie: "x",
  };
  for (const route of ["chat", "messages"]) {
    const { headers } = await user.send(route, {}, choosing);
    expect([...headers.keys()].filter((name) => /ratelimit|organization/.test(name))).toEqual([]);
    expect(headers.get("request-id")).toBe("r1");
    expect(Object.keys(provider.calls.at(-1).headers).filter((name) => name in choosing)).toEqual([]);
    expect(JSON.stringify(provider.calls)).not.toContain(user.key);
  }
});

test("pings and comments pass", async () => {
  provider.script = { events: (events) => [": keep-alive\n\n", ...events] };
  const { text } = await (await customer()).send("messages", { stream: true });
  expect(text).toMatch(/^: keep-alive\n\n.*event: ping\n.*event: message_stop/s);
});

test("events are read however they are cut up, and with CRLF", async () => {
  const user = await customer();
  provider.script = {
    events: (events) =>
      [...Buffer.from(events.join("").replace("Hello", "Héllo🐎").replaceAll("\n", "\r\n"))].map((byte) =>
        Buffer.of(byte),
      ),
  };
  expect((await user.send("chat", { stream: true })).text).toContain("Héllo🐎");
  expect(await user.charges()).toMatchObject([{ credits: "0.006", estimated: false }]);
});

test.each([
  [undefined, false],
  [{ include_usage: false }, false],
  [{ include_usage: true }, true],
])("a stream with options %j is charged in full, and shows its usage chunk: %s", async (stream_options, isShown) => {
  const user = await customer();
  const { text } = await user.send("chat", { stream: true, stream_options });
  expect([text.includes('"choices":[]'), text.endsWith("data: [DONE]\n\n")]).toEqual([isShown, true]);
  expect(await user.charges()).toMatchObject([{ credits: "0.006", estimated: false }]);
});

test("stream_options is not added to a call that does not stream", async () => {
  await (await customer()).send("chat");
  expect(provider.calls[0].body).not.toHaveProperty("stream_options");
});

test.each(["chat", "responses", "messages"])("a client that hangs up pays the reported usage: %s", async (route) => {
  const user = await customer();
  const [hangUp, resume] = [new AbortController(), Promise.withResolvers()];
  provider.script = ({ body }) => (body.stream ? { pauseAt: 2, until: resume.promise } : {});
  await user.open(route, {}, hangUp.signal);
  hangUp.abort();
  // A whole call in between gives the router time to notice.
  await user.send("count");
  expect(provider.calls[0].closed).toBe(false);
  resume.resolve();
  expect(await user.charges()).toMatchObject([{ credits: "0.006", estimated: false }]);
});

test("a client that does not read holds the provider back", async () => {
  const user = await customer();
  const event = `data: ${JSON.stringify({ choices: [{ delta: { content: "x".repeat(60_000) } }] })}\n\n`;
  const total = 2000;
  let written = 0;
  provider.script = {
    async reply(response) {
      response.writeHead(200, { "content-type": "text/event-stream" });
      for (; written < total; written++) if (!response.write(event)) await once(response, "drain");
      response.end("data: [DONE]\n\n");
    },
  };
  const response = await user.open("chat");
  const counts = [];
  const hasStalled = () => counts.push(written) > 1 && counts.at(-2) === written;
  await expect.poll(hasStalled, { interval: 200 }).toBe(true);
  expect(written).toBeLessThan(total / 4);
  expect((await response.text()).length).toBeGreaterThan(total * 60_000);
});

describe("a provider's failure", () => {
  test("is relayed in its own words without the key, costs nothing, and is not tried again", async () => {
    const user = await customer();
    provider.script = failWith(
      529,
      `{"type":"error","error":{"type":"overloaded_error","message":"Busy, ${providerKey}"}}`,
      { "retry-after": "3" },
    );
    const { status, body, headers } = await user.send("messages", { stream: true });
    expect([status, body.error.message, headers.get("retry-after")]).toEqual([529, "Busy, [provider key]", "3"]);
    expect([await user.charges(), provider.calls.length]).toEqual([[], 1]);
  });

  test("in a stream loses the key too, and costs nothing before any output", async () => {
    const user = await customer();
    provider.script = {
      events: () => [`event: error\ndata: {"type":"error","error":{"message":"${providerKey}"}}\n\n`],
    };
    expect((await user.send("messages", { stream: true })).text).toContain('"message":"[provider key]"');
    expect(await user.charges()).toEqual([]);
  });

  test.each([401, 307])("with status %i is a 502 that does not blame the workspace", async (status) => {
    provider.script = failWith(status, `{"error":{"message":"Bad key ${providerKey.slice(0, 12)}***"}}`, {
      location: "/elsewhere",
    });
    const reply = await (await customer()).send("chat");
    expect([reply.status, reply.text.includes("sk-"), provider.calls.length]).toEqual([502, false, 1]);
  });

  test("after it has the request is charged an estimate, and the client is told not to retry", async () => {
    const user = await customer();
    provider.script = { reply: (response) => response.destroy() };
    const { status, headers } = await user.send("chat");
    expect([status, headers.get("x-should-retry"), provider.calls.length]).toEqual([502, "false", 1]);
    expect(await user.charges()).toMatchObject([{ estimated: true }]);
  });

  test("to accept the connection costs nothing", async () => {
    const user = await customer();
    await plane.operator.ok("PUT", "/v1/providers/gone", {
      ...provider.settings("openai", { id: "gone" }),
      baseUrl: "http://127.0.0.1:1/v1",
    });
    const { status, headers } = await user.send("chat", { model: "gone" });
    expect([status, headers.get("x-should-retry"), await user.charges()]).toEqual([502, "true", []]);
  });

  test("to finish a stream is reported to the client, and charged at no less than the output seen", async () => {
    const user = await customer();
    provider.script = { events: (events) => [events[0].replace("Hello", "x".repeat(3000))] };
    expect((await user.send("chat", { stream: true })).text).toContain("ended its answer early");
    const [charge] = await user.charges();
    expect([charge.estimated, charge.outputTokens >= 1000]).toEqual([true, true]);
  });
});
