import { limits } from "@paddock/contract";
import { expect, test } from "vitest";
import { apiClient } from "#test/http.ts";
import { startPlane } from "#test/plane.ts";

const plane = await startPlane();
const org = await plane.tenant();
const create = (body, headers?) => org.call("POST", `${org.path}/workspaces`, body, headers);

test.each(["/openapi.json", "/docs", "/healthz", "/readyz"])("%s needs no token", async (path) => {
  expect((await apiClient(plane.url).call("GET", path)).status).toBe(200);
});

test.each([
  ["no body", "", "needs a JSON body"],
  ["broken JSON", '{"env":{"A":"hunter2" oops', "is not JSON"],
  ["an array", "[]", "expected object"],
  ["deep nesting", `{"name":${"[".repeat(49_000)}${"]".repeat(49_000)}}`, "name:"],
  ["no name", {}, "name: is required"],
  ["an unknown field", { name: "a", sise: "small" }, "sise"],
  ["a value of the wrong type", { name: "a", env: { A: ["hunter2"] } }, "env.A"],
  ["Latin-1", Buffer.from('{"name":"\xe9"}', "latin1"), "UTF-8"],
])("%s is a 400 that names the cause and repeats no value", async (_, body, words) => {
  const reply = await create(body);
  expect(reply.body).toEqual({
    error: {
      code: "invalid_request",
      message: expect.stringContaining(words),
      requestId: reply.headers.get("x-request-id"),
    },
  });
  expect([reply.status, reply.text.includes("hunter2")]).toEqual([400, false]);
});

test("a byte order mark is no fault, and a body past the limit is a 413", async () => {
  expect((await create('\ufeff{"name":"bom"}\r\n')).status).toBe(201);
  expect((await create(" ".repeat(limits.apiBodyBytes + 1))).status).toBe(413);
});

test.each(["/v1/workspaces/%00", "/v1/workspaces/%ff", "/v1/orgs/'/balance", "/v1/budgets/x", "/v1/nothing"])(
  "%s is a 404",
  async (path) => {
    expect((await org.call("GET", path)).body.error.code).toBe("not_found");
  },
);

test("a NUL in a path never reaches Postgres", async () => {
  for (const path of ["/v1/providers/%00", "/v1/providers/%00/prices/%00", `${org.path}/tokens/%00`]) {
    expect((await plane.operator.call("DELETE", path)).status).toBe(404);
  }
});

test("a POST with an Idempotency-Key is performed once, for that caller and that request", async () => {
  const post = (client, name) =>
    client.call("POST", `${org.path}/tokens`, { name, role: "viewer" }, { "idempotency-key": "k" });
  const replies = await Promise.all([1, 2, 3].map(() => post(org, "once")));
  expect(new Set(replies.map(({ status, text }) => status + text)).size).toBe(1);
  expect((await post(org, "other")).body.error.code).toBe("idempotency_conflict");
  expect((await post(await org.as("admin"), "once")).body.token).not.toBe(replies[0].body.token);
  const stored = await plane.admin`select encode(sealed_reply, 'escape') as reply from idempotency_records`;
  expect(JSON.stringify(stored)).not.toContain("pdk_");

  await plane.admin`update idempotency_records set expires_at = now()`;
  expect((await post(org, "other")).status).toBe(201);
});

test("with Postgres down the answer is a 503 without its cause", async () => {
  await plane.whileDown(async () => {
    const replies = await Promise.all(["/readyz", "/v1/me"].map((path) => org.call("GET", path)));
    expect(replies.map(({ status, body }) => `${status} ${body.error.message}`)).toEqual(
      Array(2).fill("503 The database cannot be reached. Try again shortly."),
    );
  });
});
