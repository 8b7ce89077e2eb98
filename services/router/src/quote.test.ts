import { describe, expect, test } from "vitest";
import { routes, startRig } from "#test/router.ts";

// At $1,000 a million, a token of output is a tenth of a credit.
const dear = { id: "dear", inputUsdPerMTok: "0", outputUsdPerMTok: "1000" };
const reader = { id: "reader", inputUsdPerMTok: "100", outputUsdPerMTok: "1", contextTokens: 1_000_000 };
const { plane, provider, customer } = await startRig({ openai: [dear, reader], anthropic: [dear, reader] });
const sent = () => provider.calls.at(-1).body;

describe.each(["chat", "responses", "messages"])("%s", (route) => {
  const { limit } = routes[route];
  const ask = (user, tokens) => user.send(route, { model: "dear", [limit]: tokens });

  test("a limit that fits is left alone", async () => {
    const reply = await ask(await customer(), 100);
    expect([sent()[limit], reply.headers.get("x-paddock-output-limit")]).toEqual([100, null]);
  });

  test.each([
    ["the cap of 2,000 credits", "10000", {}, 20_000],
    ["the workspace's cap", "10000", { maxCreditsPerRequest: "100" }, 1000],
    ["the balance", "75", {}, 750],
  ])("the limit is lowered to fit %s, and a header says so", async (_, credits, workspace, tokens) => {
    const reply = await ask(await customer(credits, workspace), 60_000);
    expect([sent()[limit], reply.headers.get("x-paddock-output-limit")]).toEqual([tokens, String(tokens)]);
  });

  test("too little for a useful answer is a 402 that SDKs do not retry, unless no more was asked for", async () => {
    const user = await customer("10");
    const reply = await ask(user, 60_000);
    expect([reply.status, reply.headers.get("x-should-retry")]).toEqual([402, "false"]);
    expect(reply.body.error.type).toBe(route === "messages" ? "billing_error" : "insufficient_quota");
    expect(provider.calls).toEqual([]);
    expect((await ask(user, 100)).status).toBe(200);
  });

  test("input that alone passes the cap is refused in the words that clients act on", async () => {
    const reply = await (await customer()).send(route, { model: "reader", note: "x".repeat(300_000) });
    expect(reply.status).toBe(400);
    expect(reply.body.error).toMatchObject(
      route === "messages"
        ? { message: expect.stringMatching(/^prompt is too long: \d+ tokens > \d+/) }
        : { code: "context_length_exceeded" },
    );
  });
});

test("a request without a limit is given one", async () => {
  await (await customer()).send("responses", { model: "dear" });
  expect(sent().max_output_tokens).toBe(20_000);
});

test("of two limits the smaller is sent, under one name, and n is never added", async () => {
  await (await customer()).send("chat", { max_tokens: 700, max_completion_tokens: 300 });
  expect(sent()).toEqual({ ...routes.chat.body, max_tokens: 300 });
});

test("n divides the limit", async () => {
  await (await customer()).send("chat", { model: "dear", n: 4 });
  expect(sent().max_tokens).toBe(5000);
});

test("max_tokens 0, which warms a cache, is valid", async () => {
  expect((await (await customer()).send("messages", { max_tokens: 0 })).status).toBe(200);
  expect(sent().max_tokens).toBe(0);
});

test("a thinking budget stays below a lowered limit, in steps that keep the cache", async () => {
  for (const credits of ["600", "650"]) {
    await (await customer(credits)).send("messages", {
      model: "dear",
      max_tokens: 32_000,
      thinking: { type: "enabled", budget_tokens: 16_000 },
    });
    expect(sent()).toMatchObject({
      max_tokens: Number(credits) * 10,
      thinking: { type: "enabled", budget_tokens: 4096 },
    });
  }
});

test("the organization's cap binds a running workspace at once", async () => {
  const user = await customer();
  await user.org.ok("PATCH", `${user.org.path}/policy`, { maxCreditsPerRequest: "60" });
  await user.send("chat", { model: "dear" });
  expect(sent().max_tokens).toBe(600);
});

test("a hard budget lowers the limit, then refuses by name; one that only alerts does neither", async () => {
  const user = await customer();
  await user.org.ok("POST", `${user.org.path}/budgets`, { name: "soft", limit: "1", period: "day", hard: false });
  await user.org.ok("POST", `${user.org.path}/budgets`, { name: "sprint", limit: "80", period: "week", hard: true });
  provider.script = ({ body }) => ({ usage: { prompt_tokens: 1, completion_tokens: body.max_tokens } });
  await user.send("chat", { model: "dear" });
  expect(await user.charges()).toMatchObject([{ credits: "80" }]);
  const reply = await user.send("chat", { model: "dear" });
  expect([reply.status, reply.body.error.message]).toEqual([
    402,
    expect.stringContaining('the budget "sprint" has 0 left'),
  ]);
});

test("a neighbour's hold never shortens an answer: the call waits for it, or is told to come back", async () => {
  const user = await customer("100");
  const release = Promise.withResolvers();
  provider.script = { until: release.promise };
  const first = user.send("chat", { model: "dear", max_tokens: 800 });
  await expect.poll(() => provider.calls.length).toBe(1);
  expect(await user.org.balance()).toEqual({ balance: "100", held: "80", available: "20" });

  const refused = await user.send("chat", { model: "dear", max_tokens: 800 });
  expect([refused.status, refused.headers.get("retry-after")]).toEqual([429, "1"]);
  const waiting = user.send("chat", { model: "dear", max_tokens: 800 });
  release.resolve();
  expect([(await first).status, (await waiting).status, sent().max_tokens]).toEqual([200, 200, 800]);
});

describe.each([
  ["chat", { web_search_options: {} }],
  ["responses", { tools: [{ type: "web_search" }] }],
  ["responses", { input: [{ type: "additional_tools", tools: [{ type: "web_search" }] }] }],
  [
    "responses",
    { input: [{ role: "user", content: [{ type: "input_file", file_url: "https://example.com/a.pdf" }] }] },
  ],
  ["messages", { tools: [{ type: "web_fetch_20250910", name: "web_fetch" }] }],
  [
    "messages",
    {
      messages: [
        { role: "user", content: [{ type: "document", source: { type: "url", url: "https://example.com/a.pdf" } }] },
      ],
    },
  ],
  ["messages", { context_management: { edits: [{ type: "compact_20260112" }] } }],
])("what cannot be bounded: %s %j", (route, body) => {
  test("holds the full cap, and a lower balance refuses it", async () => {
    const user = await customer();
    provider.script = async () => {
      expect((await user.org.balance()).held).toBe("2000");
      return {};
    };
    expect((await user.send(route, body)).status).toBe(200);
    const reply = await (await customer("1999")).send(route, body);
    expect([reply.status, reply.body.error.message]).toEqual([402, expect.stringContaining("full 2000 credits")]);
  });
});

test("an image is bounded by its tokens, not by its encoding", async () => {
  const image = { type: "image", source: { type: "base64", media_type: "image/png", data: "A".repeat(2_000_000) } };
  const reply = await (await customer()).send("messages", {
    model: "reader",
    messages: [{ role: "user", content: [image] }],
  });
  expect(reply.status).toBe(200);
});

describe("the maker's own API", () => {
  const useCatalogue = (protocol) =>
    plane.operator.ok("PUT", `/v1/providers/z-${protocol}`, { ...provider.settings(protocol), models: undefined });

  test("gets the new name for the limit, and a pinned tier", async () => {
    await useCatalogue("openai");
    await (await customer()).send("chat", { model: "gpt-4o-mini", max_tokens: 50 });
    expect(sent()).toMatchObject({ max_completion_tokens: 50, service_tier: "default" });
    expect(sent()).not.toHaveProperty("max_tokens");
  });

  test("is asked to count input whose loose bound would be refused", async () => {
    await useCatalogue("anthropic");
    provider.script = { counted: 20_000 };
    const reply = await (await customer("20")).send("messages", {
      model: "claude-sonnet-4-5",
      system: "word ".repeat(20_000),
    });
    expect([reply.status, ...provider.calls.map(({ path }) => path)]).toEqual([
      200,
      "/v1/messages/count_tokens",
      "/v1/messages",
    ]);
  });

  test("serves a model that is too new for the catalogue at the fallback price, and tells the operator", async () => {
    await useCatalogue("anthropic");
    const user = await customer();
    await user.send("messages", { model: "claude-future-9" });
    const [charge] = await user.charges();
    expect([charge.fallbackPrice, Number(charge.credits) > 0]).toEqual([true, true]);
    const { items } = await plane.operator.ok("GET", "/v1/operator/events");
    expect(items[0]).toMatchObject({ type: "operator.fallback_price", data: { model: "claude-future-9" } });
  });
});

test("a model without a price is refused with the command that prices it", async () => {
  const reply = await (await customer()).send("chat", { model: "llama" });
  expect([reply.status, reply.body.error.message]).toEqual([
    404,
    expect.stringContaining("agent cloud price set PROVIDER llama"),
  ]);
});

test("a free catch-all provider takes only the models that no fuller pattern does, and is not flagged", async () => {
  const fallback = {
    patterns: ["*"],
    inputUsdPerMTok: "0",
    outputUsdPerMTok: "0",
    contextTokens: 1000,
    maxOutputTokens: 100,
  };
  await plane.operator.ok("PUT", "/v1/providers/free", { ...provider.settings("openai"), fallback });
  const user = await customer();
  for (const model of ["gpt-99", "llama"]) await user.send("chat", { model });
  await expect.poll(user.charges).toMatchObject([
    { provider: "free", fallbackPrice: false },
    { provider: "z-openai", fallbackPrice: true },
  ]);
});

test("a limit that the router adds fits in a compatible server's window", async () => {
  await plane.operator.ok("PUT", "/v1/providers/o/prices/small", {
    inputUsdPerMTok: "1",
    outputUsdPerMTok: "1",
    contextTokens: 8000,
    maxOutputTokens: 128_000,
  });
  await (await customer()).send("chat", { model: "small", user: "x".repeat(9000) });
  expect(sent().max_tokens).toBeLessThan(5000);
});

test("an attachment whose worst case passes the cap takes the full hold, and small images take little", async () => {
  const attach = (...content) => ({ model: "reader", messages: [{ role: "user", content }] });
  const document = attach({ type: "file", file: { file_data: "JVBERi0=" } });
  expect((await (await customer()).send("chat", document)).status).toBe(200);
  expect((await (await customer("500")).send("chat", document)).body.error.message).toContain(
    "An attached document needs a hold of the full",
  );
  const image = { type: "image_url", image_url: { url: "https://example.com/a.png", detail: "low" } };
  expect((await (await customer()).send("chat", attach(...Array(20).fill(image)))).status).toBe(200);
});

test("a tier without a price is refused", async () => {
  const reply = await (await customer()).send("responses", { service_tier: "ultrafast" });
  expect([reply.status, reply.body.error.message]).toEqual([400, expect.stringContaining('"ultrafast" has no price')]);
});
