import { describe, expect, test } from "vitest";
import { startRig } from "#test/router.ts";

const price = (input, output, rest = {}) => ({ inputUsdPerMTok: input, outputUsdPerMTok: output, ...rest });
const { plane, provider, customer } = await startRig({
  openai: [
    { id: "cached", ...price("1.25", "10", { cacheReadUsdPerMTok: "0.125" }) },
    { id: "writes", ...price("4", "10", { cacheReadUsdPerMTok: "0.4", cacheWriteUsdPerMTok: "5" }) },
    {
      id: "tiered",
      contextTokens: 1_000_000,
      longContext: [{ aboveTokens: 1000, ...price("2", "15") }],
      serviceTiers: { priority: price("2.5", "25") },
    },
    { id: "free", ...price("0", "0") },
  ],
  anthropic: [
    { id: "sonnet", ...price("3", "15", { cacheWriteUsdPerMTok: "3.75", cacheWriteLongUsdPerMTok: "6" }) },
    { id: "opus", serviceTiers: { fast: price("2", "20"), us: price("1.1", "11") } },
  ],
});

// The hold is bounded by the body's length, so a body must be as long as the input that is reported.
const padding = { metadata: { note: "x".repeat(15_000) } };

async function chargeFor(route, body, script, stream) {
  const user = await customer();
  provider.script = script;
  expect((await user.send(route, { ...padding, ...body, stream })).status).toBe(200);
  const [charge, ...others] = await user.charges();
  expect(others).toEqual([]);
  return { ...charge, balance: (await user.org.balance()).balance };
}

describe.each([false, true])("with stream: %s", (stream) => {
  test("Anthropic's cache writes", async () => {
    const usage = { input_tokens: 3, cache_creation_input_tokens: 12_304, output_tokens: 550 };
    expect(await chargeFor("messages", { model: "sonnet" }, { usage }, stream)).toMatchObject({
      credits: "5.4399",
      balance: "9994.5601",
      inputTokens: 12_307,
      cacheWriteTokens: 12_304,
      outputTokens: 550,
      estimated: false,
      prices: { inputUsdPerMTok: "3", cacheWriteUsdPerMTok: "3.75", outputUsdPerMTok: "15" },
    });
  });

  test("Anthropic's writes for an hour", async () => {
    const cache_creation = { ephemeral_5m_input_tokens: 0, ephemeral_1h_input_tokens: 4803 };
    const usage = { input_tokens: 15, cache_creation_input_tokens: 4803, cache_creation, output_tokens: 47 };
    const body = { model: "sonnet", cache_control: { type: "ephemeral", ttl: "1h" } };
    expect((await chargeFor("messages", body, { usage }, stream)).credits).toBe("2.9568");
  });

  test.each([
    ["chat", { prompt_tokens: 10_000, prompt_tokens_details: { cached_tokens: 8000 }, completion_tokens: 100 }],
    ["responses", { input_tokens: 10_000, input_tokens_details: { cached_tokens: 8000 }, output_tokens: 100 }],
  ])("OpenAI's input includes cached tokens: %s", async (route, usage) => {
    expect(await chargeFor(route, { model: "cached" }, { usage }, stream)).toMatchObject({
      credits: "0.45",
      inputTokens: 10_000,
      cacheReadTokens: 8000,
    });
  });

  test("reads and writes that add up to more than the input leave no negative remainder", async () => {
    const usage = {
      prompt_tokens: 1000,
      prompt_tokens_details: { cached_tokens: 800, cache_write_tokens: 400 },
      completion_tokens: 0,
    };
    expect((await chargeFor("chat", { model: "writes" }, { usage }, stream)).credits).toBe("0.232");
  });

  test.each([
    [1000, "0.2"],
    [1001, "0.3502"],
  ])("a long context prices the whole request: %i tokens", async (prompt_tokens, credits) => {
    const usage = { prompt_tokens, completion_tokens: 100 };
    expect((await chargeFor("chat", { model: "tiered" }, { usage }, stream)).credits).toBe(credits);
  });

  test.each([
    ["priority", "0.015"],
    ["default", "0.006"],
  ])("the tier in the reply decides: %s", async (service_tier, credits) => {
    const charge = await chargeFor(
      "responses",
      { model: "tiered", service_tier: "priority" },
      { extra: { service_tier } },
      stream,
    );
    expect(charge).toMatchObject({ credits, prices: { tier: service_tier } });
  });

  test.each([
    [{ speed: "fast" }, "0.012"],
    [{ inference_geo: "us" }, "0.0066"],
  ])("speed and region change the price: %o", async (choice, credits) => {
    const usage = { input_tokens: 10, output_tokens: 5, ...choice };
    expect((await chargeFor("messages", { model: "opus", ...choice }, { usage }, stream)).credits).toBe(credits);
  });

  test("each hosted search costs a cent", async () => {
    const usage = { input_tokens: 10, output_tokens: 5, server_tool_use: { web_search_requests: 3 } };
    const tools = [{ type: "web_search_20250305", name: "web_search" }];
    expect(await chargeFor("messages", { tools }, { usage }, stream)).toMatchObject({ credits: "3.006", searches: 3 });
    const extra = { output: [{ type: "web_search_call", id: "ws_1" }] };
    expect((await chargeFor("responses", { tools: [{ type: "web_search" }] }, { extra }, stream)).credits).toBe(
      "1.006",
    );
  });

  test("compaction, which the top-level counts leave out, is charged", async () => {
    const iterations = [
      { type: "compaction", input_tokens: 5000, output_tokens: 200 },
      { type: "message", input_tokens: 10, output_tokens: 5 },
    ];
    const charge = await chargeFor(
      "messages",
      {},
      { usage: { input_tokens: 10, output_tokens: 5, iterations } },
      stream,
    );
    expect(charge).toMatchObject({ credits: "0.706", inputTokens: 5010, outputTokens: 205 });
  });

  test.each(["incomplete", "failed"])("a response that is %s is charged its usage", async (status) => {
    expect(await chargeFor("responses", {}, { extra: { status } }, stream)).toMatchObject({
      credits: "0.006",
      estimated: false,
    });
  });

  test("a reply without usage is charged a marked estimate", async () => {
    const charge = await chargeFor("chat", {}, { usage: null }, stream);
    expect(charge.estimated).toBe(true);
    expect(charge.inputTokens).toBeGreaterThan(15_000);
    expect(Number(charge.credits)).toBeGreaterThan(1.5);
  });
});

test.each([10_682, 4])("a stream's later figures replace its first: input %i", async (input_tokens) => {
  const delta = {
    type: "message_delta",
    delta: { stop_reason: "end_turn" },
    usage: { input_tokens, output_tokens: 7 },
  };
  const script = {
    usage: { input_tokens: 2679, output_tokens: 1 },
    events: (events) => events.with(-2, `event: message_delta\ndata: ${JSON.stringify(delta)}\n\n`),
  };
  expect(await chargeFor("messages", {}, script, true)).toMatchObject({ inputTokens: input_tokens, outputTokens: 7 });
});

test("a refusal before any output is not billed", async () => {
  const script = { extra: { content: [], stop_reason: "refusal" } };
  expect((await chargeFor("messages", {}, script, false)).credits).toBe("0");
  const afterThinking = { ...script, usage: { input_tokens: 0, output_tokens: 400 } };
  expect((await chargeFor("messages", {}, afterThinking, false)).credits).toBe("0.4");
});

test("a stream that has its usage in its last choice, and no [DONE], is charged that usage", async () => {
  const last = { choices: [{ delta: {}, finish_reason: "stop" }], usage: { prompt_tokens: 10, completion_tokens: 5 } };
  const events = ([first]) => [first, `data: ${JSON.stringify(last)}\n\n`];
  expect(await chargeFor("chat", {}, { events }, true)).toMatchObject({ credits: "0.006", estimated: false });
});

test("embeddings are charged for input alone", async () => {
  expect(await chargeFor("embeddings", {}, {}, undefined)).toMatchObject({
    credits: "0.0008",
    inputTokens: 8,
    outputTokens: 0,
  });
});

test("a model priced at zero works without credit, and gets no limit that was not asked for", async () => {
  const user = await customer(null);
  expect((await user.send("chat", { model: "free" })).status).toBe(200);
  expect(provider.calls[0].body).not.toHaveProperty("max_tokens");
  expect(await user.charges()).toMatchObject([{ credits: "0", outputTokens: 5 }]);
});

test("a charge keeps the prices of its own time", async () => {
  const user = await customer();
  const set = (input) =>
    plane.operator.ok("PUT", "/v1/providers/o/prices/changing", {
      ...price(input, "0"),
      contextTokens: 1000,
      maxOutputTokens: 100,
    });
  await set("1");
  await user.send("chat", { model: "changing" });
  await set("2");
  await expect
    .poll(() =>
      user
        .send("chat", { model: "changing" })
        .then(user.charges)
        .then(([latest]) => latest.credits),
    )
    .toBe("0.002");
  const charges = await user.charges();
  expect(charges.at(-1)).toMatchObject({ credits: "0.001", prices: { inputUsdPerMTok: "1" } });
  expect(charges[0].prices.version).toBeGreaterThan(charges.at(-1).prices.version);
});

test("usage past the hold is the operator's loss, and turns hosted tools off until the operator looks", async () => {
  const user = await customer();
  const search = { tools: [{ type: "web_search" }] };
  provider.script = { usage: { input_tokens: 30_000_000, output_tokens: 0 } };
  await user.send("responses", search);
  expect(await user.charges()).toMatchObject([{ credits: "2000" }]);
  const { items } = await plane.operator.ok("GET", "/v1/operator/events");
  expect(items[0]).toMatchObject({ type: "operator.overrun", data: { orgId: user.org.id, loss: "1000" } });

  provider.script = {};
  expect((await user.send("responses", search)).status).toBe(403);
  expect((await user.send("responses")).status).toBe(200);
  await plane.operator.ok("PATCH", `${user.org.path}/billing`, { unboundedRequests: true });
  expect((await user.send("responses", search)).status).toBe(200);
});
