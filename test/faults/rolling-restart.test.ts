import { once } from "node:events";
import { Agent, request } from "node:http";
import { text } from "node:stream/consumers";
import { afterAll, expect, test } from "vitest";
import { WebSocket } from "ws";
import { freshDatabase, servers } from "#test/database.ts";
import { apiClient } from "#test/http.ts";
import { serveAll } from "#test/installation.ts";
import { startProvider } from "#test/provider.ts";

const store = await freshDatabase();
const env = { DATABASE_URL: store.url, REDIS_URL: servers.redisUrl };
const paddock = await serveAll(env, ["router", "gateway", "worker"]);
const provider = await startProvider({ record: false });
afterAll(provider.close);
await paddock.api.ok("PUT", "/v1/providers/o", provider.settings("openai", { id: "m" }));
const workspace = await paddock.running();
const key = await workspace.sh("printf %s $PADDOCK_MODEL_KEY");

const chat = (user) => ({ model: "m", max_tokens: 10, messages: [], stream: true, user });
const ask = (user) =>
  `curl -sSf -H "x-api-key: $PADDOCK_MODEL_KEY" -d '${JSON.stringify(chat(user))}' $OPENAI_BASE_URL/chat/completions`;
const usage = () => store.admin`select estimated from usage`;
const refusesConnections = ({ url }) =>
  new Promise((resolve) =>
    request(`${url}/healthz`, { agent: false }, (reply) => resolve(!reply.resume()))
      .on("error", ({ code }) => resolve(code === "ECONNREFUSED"))
      .end(),
  );

/** A load balancer's part: it keeps connections alive, leaves a replica once that is not ready, and never retries. */
async function keepCalling(replicas, path, token, signal) {
  const agent = new Agent({ keepAlive: true });
  const get = async (url) => {
    const [reply] = await once(
      request(url, { agent, headers: { authorization: `Bearer ${token}` } }).end(),
      "response",
    );
    await text(reply);
    return reply.statusCode;
  };
  const statuses = new Set();
  for (const { url } of replicas) {
    while (!signal.aborted && (await get(`${url}/readyz`)) !== 503) statuses.add(await get(url + path));
  }
  agent.destroy();
  return [...statuses];
}

test("replacing the API and the router under load drops no request, and charges no estimate", async () => {
  const old = [...paddock.named("api"), ...paddock.named("router")];
  const release = Promise.withResolvers();
  const slow = [];
  provider.script = ({ body }) => {
    if (body.user === "quick") return {};
    slow.push(body.user);
    return { pauseAt: 1, until: release.promise };
  };

  const echo = 'require("net").createServer((c) => c.pipe(c)).listen(3000, () => fs.writeFileSync("echoing", ""))';
  await workspace.sh(`node -e '${echo}' >/dev/null 2>&1 & until [ -e echoing ]; do sleep 0.05; done`);
  const { path } = await paddock.api.ok("POST", `${workspace.path}/tickets`, { port: 3000 });
  const port = new WebSocket(paddock.apiUrl.replace("http", "ws") + path);
  await once(port, "message");
  const stream = workspace.sh(ask("slow"));
  const abandoned = await fetch(`${paddock.routerUrl}/v1/chat/completions`, {
    method: "POST",
    headers: { "x-api-key": key },
    body: JSON.stringify(chat("abandoned")),
  });
  await abandoned.body.cancel();
  const steady = workspace.sh(`until [ -e done ]; do ${ask("quick")} | grep -c DONE; done`);
  await expect.poll(() => slow).toHaveLength(2);

  const [api, router] = await Promise.all(["api", "router"].map((name) => paddock.serve(name)));
  const load = new AbortController();
  const callers = [1, 2].flatMap(() => [
    keepCalling([old[0], api], workspace.path, paddock.token, load.signal),
    keepCalling([old[1], router], "/v1/models", key, load.signal),
  ]);
  const stopped = old.map(({ process }) => process.stop());
  for (const replica of old) await expect.poll(() => refusesConnections(replica)).toBe(true);

  port.send(Buffer.from("still here"));
  expect(String((await once(port, "message"))[0]).slice(1)).toBe("still here");
  port.terminate();
  release.resolve();
  expect(await stream).toMatch(/ there.*data: \[DONE\]\n\n$/s);
  await apiClient(api.url, paddock.token).ok("POST", `${workspace.path}/exec`, { command: ["touch", "done"] });
  const answers = await steady;
  expect(answers).toMatch(/^(1\n)+$/);
  expect(await Promise.all(stopped)).toMatchObject([{ code: 0 }, { code: 0 }]);
  load.abort();
  expect(await Promise.all(callers)).toEqual(Array(4).fill([200]));
  await expect.poll(usage).toEqual(Array(answers.length / 2 + 2).fill({ estimated: false }));
});

test("a call that outlasts the drain is told so, and is settled before the router ends", async () => {
  const router = await paddock.serve("router", { PADDOCK_DRAIN_MS: "100" });
  provider.script = { pauseAt: 1 };
  const reply = await fetch(`${router.url}/v1/chat/completions`, {
    method: "POST",
    headers: { "x-api-key": key },
    body: JSON.stringify(chat("endless")),
  });
  expect((await router.process.stop()).code).toBe(0);
  expect(await reply.text()).toContain("The router is shutting down");
  expect((await usage()).filter(({ estimated }) => estimated)).toHaveLength(1);
});
