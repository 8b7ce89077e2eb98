// Walks the OpenAPI document, and holds every operation to the audience that it publishes.
import { execFileSync } from "node:child_process";
import { requestApproval } from "@paddock/workspaces";
import { expect, test } from "vitest";
import { apiClient } from "#test/http.ts";
import { startPlane } from "#test/plane.ts";

const plane = await startPlane();
const { body: document } = await apiClient(plane.url).call("GET", "/openapi.json");
const operations = Object.entries(document.paths).flatMap(([path, methods]) =>
  Object.entries(methods).map(([method, operation]) => ({ path, method: method.toUpperCase(), ...operation })),
);

let serial = 0;
const model = { inputUsdPerMTok: "1", outputUsdPerMTok: "1", contextTokens: 10, maxOutputTokens: 10 };
const secret = { value: "value", hosts: ["a.test"] };
const bodies = {
  createWorkspace: () => ({ name: `w${++serial}`, start: false }),
  changeWorkspace: () => ({}),
  setEgress: () => ({ mode: "ask" }),
  changeEgress: () => ({}),
  changeSharedEgress: () => ({}),
  decideApproval: () => ({ decision: "once" }),
  setSecret: () => secret,
  setSharedSecret: () => secret,
  changeMe: () => ({}),
  exec: () => ({ command: ["true"] }),
  createSession: () => ({ command: ["true"] }),
  createStream: () => ({ command: ["true"] }),
  createTicket: () => ({ sessionId: "SESSION" }),
  setTemplate: () => ({}),
  setVariable: () => ({ value: "v" }),
  setVariables: () => ({ env: { A: "v" } }),
  createOrg: () => ({ name: "o" }),
  changePolicy: () => ({}),
  createToken: () => ({ name: "t", role: "viewer" }),
  grantCredit: () => ({ amount: "1" }),
  changeBillingSettings: () => ({ lowBalance: "1" }),
  setMachinePrice: () => ({ creditsPerMinute: "0" }),
  createBudget: () => ({ name: "b", limit: "1", period: "day", hard: true }),
  changeBudget: () => ({ limit: "2" }),
  createWebhook: () => ({ url: "https://hooks.test/" }),
  setProvider: () => ({
    protocol: "openai",
    baseUrl: "http://127.0.0.1:1",
    apiKey: "k",
    models: [{ id: "x", ...model }],
  }),
  setPrice: () => model,
};

/** From the least trusted up. Each audience names the first who is let in. */
const ladder = ["stranger", "viewer", "member", "user", "admin", "owner", "operator"];
const firstAllowed = {
  anyone: "stranger",
  person: "operator",
  viewer: "viewer",
  member: "member",
  user: "user",
  admin: "admin",
  operator: "operator",
};

const needMachine = ["exec", "createSession", "createStream", "createTicket", "getDiff"];

const stranger = await plane.tenant();

test.each(operations)("$method $path", async ({ operationId, method, path, requestBody, "x-access": access }) => {
  expect(operationId in bodies, "an operation with a body needs a case here").toBe(requestBody !== undefined);
  const org = await plane.tenant();
  const callers = {
    stranger,
    viewer: await org.as("viewer"),
    member: await org.as("member"),
    user: await org.as("member"),
    admin: await org.as("admin"),
    owner: org,
    operator: plane.operator,
  };
  const made = async (route, id) => (await org.ok("POST", `${org.path}/${route}`, bodies[id]())).id;
  const sessionIn = (workspace) => org.ok("POST", `${workspace.path}/sessions`, bodies.createSession());
  const parameters = {
    orgId: () => org.ok("PUT", `${org.path}/secrets/x`, secret).then(() => org.id),
    async workspaceId() {
      const workspace = await callers.user.workspace({ start: false, env: path.includes("secrets") ? {} : { x: "1" } });
      if (path.includes("secrets")) await org.ok("PUT", `${workspace.path}/secrets/x`, secret);
      return workspace.id;
    },
    sessionId: async () => (await sessionIn(await callers.user.workspace())).id,
    async approvalId() {
      const workspace = await callers.user.workspace({ egress: { mode: "ask" } });
      await plane.database.asSystem((tx) => requestApproval(tx, workspace, { host: "a.test", port: 443 }));
      return (await org.list("approvals")).at(-1).id;
    },
    tokenId: () => made("tokens", "createToken"),
    budgetId: () => made("budgets", "createBudget"),
    webhookId: () => made("webhooks", "createWebhook"),
    async name() {
      await org.ok("PUT", `${org.path}/templates/x`, {});
      return plane.operator.ok("PUT", "/v1/providers/x", bodies.setProvider()).then(() => "x");
    },
    model: () => "x",
    size: () => "small",
  };
  async function call(client, body = bodies[operationId]?.()) {
    let url = path;
    for (const [whole, name] of path.matchAll(/\{(\w+)\}/g)) url = url.replace(whole, await parameters[name]());
    if (!body?.sessionId) return client.call(method, url, body);
    const workspace = await callers.user.workspace();
    return client.call(method, `${workspace.path}/tickets`, { sessionId: (await sessionIn(workspace)).id });
  }

  expect((await call(apiClient(plane.url))).status).toBe(401);
  const isTenants = /Id\}/.test(path);
  for (const [rank, name] of ladder.entries()) {
    const { status, text } = await call(callers[name]);
    if (rank < ladder.indexOf(firstAllowed[access]))
      expect(status, name).toBe(name === "stranger" && isTenants ? 404 : 403);
    // The workspace is stopped, so these get as far as its state.
    else expect(needMachine.includes(operationId) ? status === 409 : status < 300, `${name}: ${text}`).toBe(true);
  }
  if (requestBody && isTenants) expect((await call(stranger, "{")).status).toBe(404);
});

test("the committed document and SDK types are current", () => {
  expect(() => execFileSync(process.execPath, ["scripts/generate-sdk.ts", "--check"], { stdio: "pipe" })).not.toThrow();
});
