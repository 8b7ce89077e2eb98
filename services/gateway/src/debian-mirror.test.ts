import { createServer } from "node:http";
import { afterAll, expect, test } from "vitest";
import { apiClient, closeServer, onLoopback } from "#test/http.ts";
import { startPlane } from "#test/plane.ts";
import { relayMirror } from "./debian-mirror.ts";

const plane = await startPlane();
const { runId } = (await (await plane.tenant()).running({ egress: { mode: "none" } })).payer;
const asked = [];
const mirror = createServer(({ url }, response) => response.end(`file ${asked.push(url)}`));
const deps = { ...plane.deps, debianMirror: `http://127.0.0.1:${await onLoopback(mirror)}/archive` };
const gateway = createServer((request, response) => relayMirror(request, response, runId, deps));
const guest = apiClient(`http://127.0.0.1:${await onLoopback(gateway)}`);
afterAll(() => [mirror, gateway].forEach(closeServer));

test("a guest gets Debian's files and nothing else, and only until it has its environment", async () => {
  await plane.admin`update runs set delivered_at = null`;
  const files = [
    "/debian/pool/main/g/git/git_2.39.5-0%2bdeb12u2_amd64.deb",
    "/debian-security/dists/bookworm-security/InRelease",
  ];
  for (const [index, path] of files.entries()) expect((await guest.call("GET", path)).text).toBe(`file ${index + 1}`);
  for (const path of [
    "/debian/",
    "/other/pool/a",
    "/debian/pool/a?b",
    "/debian/pool/a%2f..%2fb",
    "/debian.evil.test/pool/a",
  ])
    expect((await guest.call("GET", path)).status).toBe(404);
  expect((await guest.call("POST", files[0], "data")).status).toBe(404);

  await plane.admin`update runs set delivered_at = now()`;
  expect((await guest.call("GET", files[0])).status).toBe(403);
  expect(asked).toEqual(files.map((path) => path.replace("/debian", "/archive")));
});
