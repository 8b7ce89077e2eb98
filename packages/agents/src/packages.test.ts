import { createHash } from "node:crypto";
import { readdirSync, readFileSync } from "node:fs";
import { createServer } from "node:http";
import { afterAll, expect, test } from "vitest";
import { closeServer, onLoopback } from "#test/http.ts";
import { scratch } from "#test/scratch.ts";
import { AgentPackages, presets } from "./index.ts";

const asked = [];
const server = createServer(({ url }, response) => {
  asked.push(url);
  const dist = {
    tarball: `${registry}/tarball`,
    integrity: `sha512-${createHash("sha512").update("bytes").digest("base64")}`,
  };
  response.writeHead(url.endsWith("/0.0.0") ? 404 : 200).end(url === "/tarball" ? "bytes" : JSON.stringify({ dist }));
});
const registry = `http://127.0.0.1:${await onLoopback(server)}`;
afterAll(() => closeServer(server));

test("the operator's version is fetched once, and no other is served", async () => {
  const packages = new AgentPackages({ registry, cacheFolder: scratch(), versions: { codex: "9.9.9" } });
  const files = await Promise.all([1, 2, 3].map(() => packages.file("codex", "9.9.9", "x64")));
  await expect(packages.file("codex", "a.secret", "x64")).rejects.toThrow("serves version 9.9.9");
  expect([readFileSync(files[2], "utf8"), asked]).toEqual(["bytes", ["/@openai%2fcodex/9.9.9-linux-x64", "/tarball"]]);
});

test("a pinned version must match its pinned digest, whatever the registry says", async () => {
  const cacheFolder = scratch();
  const packages = new AgentPackages({ registry, cacheFolder, versions: { opencode: "0.0.0" } });
  await expect(packages.file("claude", presets.claude.version, "x64")).rejects.toThrow("does not match its digest");
  await expect(packages.file("opencode", "0.0.0", "x64")).rejects.toThrow("404 for opencode-linux-x64@0.0.0");
  expect(readdirSync(cacheFolder)).toEqual([]);
});
