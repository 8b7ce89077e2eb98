import { findModelKey } from "@paddock/workspaces";
import { expect, test } from "vitest";
import { apiClient } from "#test/http.ts";
import { startPlane } from "#test/plane.ts";

const plane = await startPlane();
const nobody = apiClient(plane.url);
const statusOf = async (reply) => (await reply).status;
const join = (url) =>
  nobody.call("POST", "/v1/sign-in/invitation", { token: url.split("=")[1], name: "new", device: "CLI" });

test("an invitation works once, in time, and only while its maker could still make it", async () => {
  const org = await plane.tenant();
  const admin = await org.person("admin");
  const invite = () => admin.ok("POST", `${org.path}/invitations`, { role: "admin" });
  const [raced, old, withdrawn, orphaned] = [await invite(), await invite(), await invite(), await invite()];
  expect((await Promise.all([1, 2, 3, 4].map(() => statusOf(join(raced.url))))).sort()).toEqual([201, 404, 404, 404]);
  await plane.admin`update invitations set expires_at = now() where id = ${old.id}`;
  await admin.ok("DELETE", `${org.path}/invitations/${withdrawn.id}`);
  for (const { url } of [old, withdrawn]) expect(await statusOf(join(url))).toBe(404);
  await org.ok("PATCH", `${org.path}/members/${admin.memberId}`, { role: "member" });
  expect(await statusOf(join(orphaned.url))).toBe(404);
});

test("nobody grants more than they have, or touches someone above them", async () => {
  const org = await plane.tenant();
  const [admin, member] = [await org.person("admin"), await org.person("member")];
  const refusals = [
    admin.call("POST", `${org.path}/invitations`, { role: "owner" }),
    admin.call("PATCH", `${org.path}/members/${admin.memberId}`, { role: "owner" }),
    admin.call("PATCH", `${org.path}/members/${org.memberId}`, { role: "viewer" }),
    admin.call("DELETE", `${org.path}/members/${org.memberId}`),
    admin.call("PATCH", `${org.path}/policy`, { legalHold: true }),
    member.call("POST", `${org.path}/tokens`, { name: "t", role: "admin", personal: true }),
  ];
  expect(await Promise.all(refusals.map(statusOf))).toEqual(Array(6).fill(403));
});

test("a personal token acts at no more than its own role or its person's, and cannot make another", async () => {
  const org = await plane.tenant();
  const admin = await org.person("admin");
  const make = async (role) =>
    apiClient(plane.url, (await admin.ok("POST", `${org.path}/tokens`, { name: role, role, personal: true })).token);
  const [low, high] = [await make("viewer"), await make("admin")];
  const roles = () => Promise.all([low, high].map(async (client) => (await client.ok("GET", org.path)).role));
  expect(await roles()).toEqual(["viewer", "admin"]);
  expect(await statusOf(low.call("POST", `${org.path}/tokens`, { name: "t", role: "viewer", personal: true }))).toBe(
    403,
  );
  expect(await statusOf(low.call("POST", "/v1/me/sign-in-link"))).toBe(403);
  await org.ok("PATCH", `${org.path}/members/${admin.memberId}`, { role: "member" });
  expect(await roles()).toEqual(["viewer", "member"]);
  const listed = { expiresAt: expect.any(String), lastUsedAt: expect.any(String) };
  expect((await admin.ok("GET", "/v1/me/sign-ins")).items).toMatchObject([
    { kind: "personal", ...listed },
    { kind: "personal", ...listed },
    { kind: "cli", current: true, ...listed },
  ]);
});

test("of owners who all leave at once, one stays", async () => {
  const org = await plane.tenant();
  const owners = [
    await org.person("owner"),
    await org.person("owner"),
    { ...plane.operator, memberId: (await plane.operator.ok("GET", "/v1/me")).id },
  ];
  const statuses = await Promise.all(
    owners.map((owner) => statusOf(owner.call("DELETE", `${org.path}/members/${owner.memberId}`))),
  );
  expect(statuses.sort()).toEqual([200, 200, 409]);
});

test("removing a member stops their workspaces, revokes their tokens and lists the keys that they could use", async () => {
  const org = await plane.tenant();
  const member = await org.person("member");
  const [own, shared] = [await member.running({ repo: { url: "git@git.test:a/b.git" } }), await org.running()];
  await org.workspace();
  await org.ok("PUT", `${shared.path}/shares/${member.memberId}`);
  const { token } = await member.ok("POST", `${org.path}/tokens`, { name: "t", role: "member", personal: true });
  const { fingerprint } = await org.ok("GET", `${own.path}/deploy-key`);
  expect(await org.ok("DELETE", `${org.path}/members/${member.memberId}`)).toMatchObject({
    stopped: [own.name],
    deployKeys: [{ fingerprint, repo: "git@git.test:a/b.git" }, { workspaceId: shared.id }],
  });
  expect([await findModelKey(plane.database.system, own.key), await org.ok("GET", shared.path)]).toMatchObject([
    undefined,
    { status: "running", sharedWith: [] },
  ]);
  expect([
    await statusOf(apiClient(plane.url, token).call("GET", "/v1/me")),
    await statusOf(member.call("GET", own.path)),
  ]).toEqual([401, 404]);
});

test("a device's code gives a token once, and only if it was approved", async () => {
  const person = await (await plane.tenant()).person("member");
  for (const approve of [true, false]) {
    const { deviceCode, userCode } = await nobody.ok("POST", "/v1/sign-in/device", { name: "CLI" });
    const collect = () => nobody.call("POST", "/v1/sign-in/device/token", { deviceCode });
    expect((await collect()).body).toEqual({ status: "pending" });
    await person.ok("POST", `/v1/devices/${userCode.toLowerCase().replace("-", "")}`, { approve });
    const { token, status } = (await collect()).body;
    expect([
      status,
      (await apiClient(plane.url, token).call("GET", "/v1/me")).body.id,
      await statusOf(collect()),
    ]).toEqual(approve ? ["approved", person.memberId, 404] : ["denied", undefined, 404]);
  }
});
