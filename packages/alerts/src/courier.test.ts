import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { limits } from "@paddock/contract";
import { parseInternalHosts } from "@paddock/egress";
import { SMTPServer } from "smtp-server";
import { Webhook } from "standardwebhooks";
import { afterAll, beforeEach, expect, test } from "vitest";
import { closeServer, onLoopback } from "#test/http.ts";
import { startPlane } from "#test/plane.ts";
import { spend } from "#test/runs.ts";
import { Courier } from "./index.ts";

const received = [];
const mails = [];
const receiver = createServer(async (request, response) => {
  received.push({ url: request.url, headers: request.headers, body: await text(request) });
  response.writeHead(Number(/\d{3}/.exec(request.url)?.[0] ?? 200), { location: "/moved" }).end("the receiver's words");
});
const port = await onLoopback(receiver);
const smtp = new SMTPServer({
  authOptional: true,
  disabledCommands: ["STARTTLS"],
  disableReverseLookup: true,
  onData: (stream, { envelope }, done) =>
    text(stream).then((message) =>
      done(null, void mails.push({ to: envelope.rcptTo.map(({ address }) => address), message })),
    ),
});
const settings = {
  allowPrivate: false,
  internalHosts: parseInternalHosts(`hooks.test:80=127.0.0.1:${port}`),
  resolve: async () => ["127.0.0.1"],
  smtp: { url: `smtp://127.0.0.1:${await onLoopback(smtp.server)}`, from: "paddock@example.com" },
};
const plane = await startPlane({ alerts: settings });
const couriers = [1, 2].map(() => new Courier({ ...plane.deps, settings, onProgress() {} }));
afterAll(() => [receiver, smtp.server].forEach(closeServer));
beforeEach(async () => {
  received.length = 0;
  await plane.admin`delete from webhooks`;
});

/** Two workers deliver all that is due. */
async function deliver() {
  for (let turn = 0; turn < 4; turn++)
    await Promise.all(couriers.map((courier) => courier.work().then(() => courier.finish())));
}

async function watched(webhook, name = "sprint") {
  const org = await plane.tenant("1000");
  const { payer } = await org.running();
  const hook = await org.ok("POST", `${org.path}/webhooks`, webhook);
  const budget = await org.ok("POST", `${org.path}/budgets`, { name, limit: "100", period: "day", hard: false });
  const log = async () => (await org.ok("GET", `/v1/webhooks/${hook.id}/deliveries`)).items;
  return { org, hook, budget, log, spend: (credits) => spend(plane, payer, credits).then(deliver) };
}

test("each threshold is sent once a period, signed, to its own organization's webhook", async () => {
  await plane.setClock("2027-03-01T12:00:00Z");
  await watched({ url: "http://hooks.test/stranger" });
  const { hook, budget, spend } = await watched({ url: "http://hooks.test/mine?k=v" });
  for (const credits of ["49", "1", "5", "60", "1"]) await spend(credits);
  await plane.setClock("2027-03-02T00:00:00Z");
  await spend("50");
  const events = received.map(({ body, headers }) => new Webhook(hook.secret).verify(body, headers));
  expect(events.map(({ data }) => data.threshold).sort()).toEqual([100, 50, 50, 80]);
  expect(events[0]).toMatchObject({ type: "budget.threshold", data: { budgetId: budget.id, threshold: 50 } });
  expect(new Set(received.map(({ url }) => url))).toEqual(new Set(["/mine?k=v"]));
});

test("raising a limit lets the thresholds that are no longer met fire again", async () => {
  const { org, budget, spend } = await watched({ url: "http://hooks.test/" });
  await spend("100");
  await org.ok("PATCH", `/v1/budgets/${budget.id}`, { limit: "200" });
  await spend("60");
  expect(
    received
      .map(({ body }) => JSON.parse(body).data)
      .map(({ threshold, limit }) => `${threshold}/${limit}`)
      .sort(),
  ).toEqual(["100/100", "50/100", "80/100", "80/200"]);
});

test("a failed delivery is tried again under the same id, and then given up", async () => {
  const { spend, log } = await watched({ url: "http://hooks.test/500" });
  await spend("50");
  expect(await log()).toMatchObject([{ status: "pending", lastResult: "HTTP 500" }]);
  for (let attempt = 0; attempt < limits.deliveryAttempts; attempt++)
    await plane.admin`update deliveries set next_attempt_at = now()`.then(deliver);
  expect(await log()).toMatchObject([{ status: "failed", attempts: limits.deliveryAttempts }]);
  expect([received.length, new Set(received.map(({ headers }) => headers["webhook-id"])).size]).toEqual([
    limits.deliveryAttempts,
    1,
  ]);
});

test("a redirect is not followed", async () => {
  await (await watched({ url: "http://hooks.test/307" })).spend("50");
  expect(new Set(received.map(({ url }) => url))).toEqual(new Set(["/307"]));
});

test("a private target is refused when it is added, or when its name turns out to be one", async () => {
  const { org, spend, log } = await watched({ url: `http://sly.test:${port}/` });
  for (const host of ["127.0.0.1", "localhost", "0x7f.1", "[::1]"]) {
    const { status, body } = await org.call("POST", `${org.path}/webhooks`, { url: `http://${host}:${port}/` });
    expect([status, body.error.message]).toEqual([400, expect.stringContaining("PADDOCK_WEBHOOK_ALLOW_PRIVATE")]);
  }
  await spend("50");
  expect([received, (await log())[0].lastResult]).toEqual([[], "sly.test is not a public address."]);
});

test("in Slack's format a budget's name stays text", async () => {
  await (await watched({ url: "http://hooks.test/slack", format: "slack" }, "<!channel>")).spend("50");
  expect(JSON.parse(received[0].body).text).toBe(
    'Budget "&lt;!channel&gt;" has reached 50%: 50 of 100 credits this day.',
  );
});

test("email goes through SMTP", async () => {
  const { spend, log } = await watched({ url: "mailto:ops@example.com" });
  await spend("50");
  expect(mails).toMatchObject([
    { to: ["ops@example.com"], message: expect.stringContaining('\r\n\r\nBudget "sprint" has reached 50%') },
  ]);
  expect(await log()).toMatchObject([{ status: "delivered" }]);
});

test("a test goes to that webhook alone, whose path and secret are not shown again", async () => {
  const { org, hook } = await watched({ url: "http://hooks.test/secret-path" });
  await org.ok("POST", `${org.path}/webhooks`, { url: "http://hooks.test/other", events: ["webhook.*"] });
  await org.ok("POST", `/v1/webhooks/${hook.id}/test`).then(deliver);
  expect(received.map(({ url }) => url)).toEqual(["/secret-path"]);
  expect(JSON.stringify([await org.list("webhooks"), await org.list("audit")])).not.toMatch(/secret-path|whsec_/);
});

test("only the operator can ask for the operator's events", async () => {
  const org = await plane.tenant();
  const webhook = { url: "http://hooks.test/operator", events: ["operator.*"] };
  expect((await org.call("POST", `${org.path}/webhooks`, webhook)).status).toBe(403);
  await org.ok("POST", `${org.path}/webhooks`, { url: "http://hooks.test/all", events: ["*"] });
  await plane.operator.ok("POST", `${org.path}/webhooks`, webhook);
  await plane.admin`select emit_event('installation', 'operator.overrun', '{}')`.then(deliver);
  expect(received.map(({ url }) => url)).toEqual(["/operator"]);
});
