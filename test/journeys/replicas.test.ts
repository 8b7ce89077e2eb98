import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { Webhook } from "standardwebhooks";
import { afterAll, beforeEach, expect, onTestFinished, test } from "vitest";
import { bin, run, runOk } from "#test/commands.ts";
import { freshDatabase, servers } from "#test/database.ts";
import { apiClient, closeServer, onLoopback } from "#test/http.ts";
import { asOperator, serveAll } from "#test/installation.ts";
import { startProvider } from "#test/provider.ts";

const store = await freshDatabase();
const env = { DATABASE_URL: store.url, REDIS_URL: servers.redisUrl, PADDOCK_WEBHOOK_ALLOW_PRIVATE: "true" };
const paddock = await serveAll(env, ["router", "router", "gateway", "gateway", "worker", "worker"]);
const provider = await startProvider();
// A token of output is a hundredth of a credit.
await paddock.api.ok(
  "PUT",
  "/v1/providers/o",
  provider.settings("openai", { id: "m", inputUsdPerMTok: "0", outputUsdPerMTok: "100" }),
);
const routers = paddock.named("router").map(({ url }) => url);
const request = { model: "m", max_tokens: 3000, messages: [] };
beforeEach(() => void Object.assign(provider, { calls: [], script: {} }));
afterAll(provider.close);

async function customer(amount) {
  const { id } = await paddock.api.ok("POST", "/v1/orgs", { name: "customer" });
  const org = asOperator({ ...paddock, orgId: id });
  await org.api.ok("POST", `${org.org}/credits`, { amount });
  const workspace = await org.running();
  onTestFinished(workspace.delete);
  const key = await workspace.sh("printf %s $PADDOCK_MODEL_KEY");
  const stream = (url) =>
    fetch(`${url}/v1/chat/completions`, {
      method: "POST",
      headers: { "x-api-key": key },
      body: JSON.stringify({ ...request, stream: true }),
    });
  return { ...org, id, workspace, key, stream };
}

test.each([
  ["a balance", "100", undefined],
  ["a hard budget", "5000", "100"],
])("20 calls at once for 30 credits each, over two routers, do not pass %s of 100", async (_, credits, limit) => {
  const user = await customer(credits);
  if (limit) await user.api.ok("POST", `${user.org}/budgets`, { name: "cap", limit, period: "total", hard: true });
  const least = [];
  provider.script = async ({ body }) => {
    least.push(Number((await user.balance()).available));
    return { usage: { prompt_tokens: 1, completion_tokens: body.max_tokens } };
  };
  const calls = Array.from({ length: 20 }, (_, index) =>
    apiClient(routers[index % 2], user.key).call("POST", "/v1/chat/completions", request),
  );
  const statuses = (await Promise.all(calls)).map(({ status }) => status);

  // Three whole answers, and one shortened to the ten credits that were really left.
  expect(provider.calls.map(({ body }) => body.max_tokens)).toEqual([3000, 3000, 3000, 1000]);
  expect(statuses.filter((status) => ![402, 429].includes(status))).toEqual([200, 200, 200, 200]);
  await expect.poll(user.balance).toMatchObject({ balance: String(credits - 100), held: "0" });
  expect(Math.min(...least)).toBeGreaterThanOrEqual(credits - 100);
});

test("stop ends a key's streams on every router", async () => {
  const user = await customer("100");
  provider.script = { pauseAt: 1 };
  const streams = await Promise.all(routers.map(user.stream));
  await user.api.ok("POST", `${user.workspace.path}/stop`);
  for (const stream of streams) expect(await stream.text()).toContain("The workspace was stopped");
});

test("a threshold reaches a signed webhook once, though two workers deliver", async () => {
  const received = [];
  const receiver = createServer(async (incoming, response) =>
    response.end(void received.push([await text(incoming), incoming.headers])),
  );
  onTestFinished(() => closeServer(receiver));
  const user = await customer("100");
  const { id, secret } = await user.api.ok("POST", `${user.org}/webhooks`, {
    url: `http://127.0.0.1:${await onLoopback(receiver)}/`,
  });
  const budget = await user.api.ok("POST", `${user.org}/budgets`, {
    name: "b",
    limit: "0.1",
    period: "month",
    hard: false,
  });
  await (await user.stream(routers[0])).text();
  await expect.poll(() => received).toHaveLength(1);
  expect(await runOk([...bin.agent, "cloud", "webhook", "test", id, "--org", user.id], { env: paddock.cliEnv })).toBe(
    "Delivered: HTTP 200\n",
  );
  expect(received.map((delivery) => new Webhook(secret).verify(...delivery))).toMatchObject([
    { type: "budget.threshold", data: { budgetId: budget.id, threshold: 50 } },
    { type: "webhook.test" },
  ]);
});

test("a killed router's holds are settled once, at a marked estimate", async () => {
  const user = await customer("100");
  const doomed = await paddock.serve("router");
  provider.script = { pauseAt: 1 };
  await Promise.all([doomed.url, doomed.url].map(user.stream));
  await doomed.process.stop("SIGKILL");
  expect((await user.balance()).held).toBe("60");
  await store.setClock(Date.now() + 60_000);
  onTestFinished(() => store.setClock(null));
  await expect.poll(user.balance).toEqual({ balance: "40", held: "0", available: "40" });
  expect((await user.api.ok("GET", `${user.org}/usage`)).items).toMatchObject(
    Array(2).fill({ credits: "30", estimated: true }),
  );
});

test("a command goes on through the death of its gateway, and each line arrives once", async () => {
  const { workspace } = await customer("1");
  const counting = workspace.sh("seq 1 500; touch half; until [ -e go ]; do sleep 0.05; done; seq 501 1000");
  await expect.poll(() => workspace.sh("ls")).toBe("half\n");
  const [{ url }] =
    await store.admin`select url from replicas join runs on gateway_id = replicas.id where workspace_id = ${workspace.id}`;
  await paddock
    .named("gateway")
    .find((gateway) => gateway.url === url)
    .process.stop("SIGKILL");
  await workspace.sh("touch go");
  expect(await counting).toBe(Array.from({ length: 1000 }, (_, index) => `${index + 1}\n`).join(""));
});

test("a gateway takes no request that is not from another service", async () => {
  const { url } = await paddock.serve("gateway");
  expect((await apiClient(url, paddock.token).call("PUT", `/runs/run_${"0".repeat(20)}/sessions/x`, {})).status).toBe(
    401,
  );
});

test("ledger verify passes after all that, and fails once a balance is changed by hand", async () => {
  const verify = () => run(paddock.command("ledger", "verify"), { env });
  expect((await verify()).code).toBe(0);
  await store.admin`update balances set balance = balance + 1 where org_id = ${paddock.orgId}`;
  expect(await verify()).toMatchObject({ code: 1, stdout: expect.stringContaining(`The balance of ${paddock.orgId}`) });
});
