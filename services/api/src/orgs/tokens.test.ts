import { createSignInLink } from "@paddock/identity";
import { expect, test } from "vitest";
import { startPlane } from "#test/plane.ts";

const plane = await startPlane();

test("a token is stored hashed, cannot outrank its maker, and dies when revoked", async () => {
  const org = await plane.tenant();
  const admin = await org.as("admin");
  expect(admin.token).toMatch(/^pdk_api_[0-9a-f]{64}$/);
  expect(JSON.stringify(await plane.admin`select t::text from tokens t`)).not.toContain(admin.token.slice(8));
  expect((await admin.call("POST", `${org.path}/tokens`, { name: "up", role: "owner" })).status).toBe(403);
  const [owners, admins] = await org.list("tokens");
  expect((await admin.call("DELETE", `${org.path}/tokens/${owners.id}`)).status).toBe(403);
  await org.ok("DELETE", `${org.path}/tokens/${admins.id}`);
  expect((await admin.call("GET", "/v1/me")).status).toBe(401);
});

test("an organization's audit entries are numbered without gaps, even when changes race or fail", async () => {
  const org = await plane.tenant();
  await Promise.all([..."aabbccdd"].map((name) => org.call("POST", `${org.path}/workspaces`, { name })));
  const entries = await org.list("audit");
  expect(entries.map(({ sequence }) => sequence)).toEqual([6, 5, 4, 3, 2, 1]);
  expect(entries[0]).toMatchObject({
    action: "workspace.create",
    actor: org.memberId,
    target: expect.stringMatching(/^ws_/),
  });
});

test("a sign-in link works once, and its cookie is no bearer token", async () => {
  const { id } = await plane.operator.ok("GET", "/v1/me");
  const link = await createSignInLink(plane.database.system, id, plane.url);
  const cookie = (await fetch(link, { redirect: "manual" })).headers.get("set-cookie").split(";")[0];
  expect(await (await fetch(`${plane.url}/v1/me`, { headers: { cookie } })).json()).toMatchObject({ id });
  expect((await fetch(link)).status).toBe(401);
  const authorization = `Bearer ${cookie.split("=")[1]}`;
  expect((await fetch(`${plane.url}/v1/me`, { headers: { authorization } })).status).toBe(401);
});
