// The main job, as a user does it. Every way of running Paddock is put through it.
import { randomUUID } from "node:crypto";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { buildSync } from "esbuild";
import { expect, onTestFinished } from "vitest";
import { bin, checkout, run, runOk } from "./commands.ts";
import { apiClient } from "./http.ts";
import { providerKey, startProvider } from "./provider.ts";

/** A script with the official SDK that it imports, as one file. */
const bundled = (name) =>
  buildSync({
    entryPoints: [join(checkout, "test/fixtures", name)],
    bundle: true,
    write: false,
    platform: "node",
    format: "esm",
    banner: { js: "import { createRequire as r } from 'node:module'; const require = r(import.meta.url);" },
  }).outputFiles[0].text;

const awkward = {
  SPACES: "  a  b\t",
  SHELL_BAIT: `$(id) \`id\` $HOME \${V0} "q" 's' \\n a=b # ; &`,
  PEM: "-----BEGIN KEY-----\r\nMIIB+/=\n-----END KEY-----\n",
  SCRIPTS: "é日本語עברית🐎\u0001",
  EMPTY: "",
  IFS: "x",
  PWD: "kept",
  _: "kept",
};

export async function doMainJob(
  paddock,
  { agent = bin.agent, rounds = 5, dump, disksFolder = "disks", disks, whileRunning } = {},
) {
  const provider = await startProvider();
  onTestFinished(provider.close);
  await paddock.api.ok("PUT", "/v1/providers/o", provider.settings("openai", { id: "gpt", inputUsdPerMTok: "2.5" }));
  await paddock.api.ok(
    "PUT",
    "/v1/providers/a",
    provider.settings("anthropic", { id: "claude", outputUsdPerMTok: "15" }),
  );
  const [secret, marker] = [`variable-${randomUUID()}`, `file-${randomUUID()}`];
  const cloud = (args, input?) =>
    runOk([...agent, "cloud", ...args], { env: { ...paddock.cliEnv, SECRET: secret }, input });
  const inside = (script, input?) =>
    cloud(["exec", "demo", ...(input ? ["--stdin"] : []), "--", "sh", "-ec", script], input);

  const variables = Object.entries(awkward).flatMap((entry) => ["--env", entry.join("=")]);
  const workspace = paddock.handle(
    JSON.parse(await cloud(["create", "demo", "--env", "SECRET", ...variables, "--json"])),
  );
  const env = JSON.parse((await workspace.exec(["node", "-p", "JSON.stringify(process.env)"])).stdout);
  expect(env).toMatchObject({ ...awkward, SECRET: secret, PADDOCK_WORKSPACE_ID: workspace.id, HOME: "/home/agent" });
  expect(await inside("id -un; id -u; pwd")).toBe("agent\n1000\n/home/agent\n");

  for (const name of ["ask-openai.js", "ask-anthropic.js"])
    expect(await inside("cat >ask.mjs; node ask.mjs", bundled(name))).toBe("Hello there");
  // Ten tokens in and five out: $0.000075 at 2.5 and 10, and $0.000085 at 1 and 15.
  expect(await paddock.balance()).toEqual({ balance: "9999.984", held: "0", available: "9999.984" });
  expect(provider.calls.map(({ headers }) => headers.authorization ?? headers["x-api-key"])).toEqual([
    `Bearer ${providerKey}`,
    providerKey,
  ]);

  const search = (text) =>
    workspace.exec(
      [
        "sh",
        "-c",
        "cat >/dev/shm/wanted; grep -rlsFf /dev/shm/wanted /home /tmp /etc /var /run /opt/paddock/guest.cjs /proc/[0-9]*/environ /proc/[0-9]*/cmdline",
      ],
      { stdin: text },
    );
  expect((await search(secret)).stdout).toContain("environ");
  expect((await search(providerKey)).stdout).toBe("");

  await whileRunning?.(workspace);
  await inside(`echo ${marker} >${marker}; echo ${marker} >/tmp/gone`);
  const withKey = async (key) => (await apiClient(paddock.routerUrl, key).call("GET", "/v1/models")).status;
  expect(await withKey(env.PADDOCK_MODEL_KEY)).toBe(200);
  await cloud(["stop", "demo"]);
  expect(await withKey(env.PADDOCK_MODEL_KEY)).toBe(401);

  const secrets = [secret, marker, providerKey, env.PADDOCK_MODEL_KEY, paddock.token];
  const spellings = secrets.flatMap((text) => [text, Buffer.from(text).toString("hex")]);
  expect(await run(["grep", "-rlFf-", paddock.stateDir], { input: spellings.join("\n") })).toMatchObject({
    code: 1,
    stdout: "",
  });
  expect(await runOk(["find", paddock.stateDir, "-name", marker])).toBe("");
  if (dump) {
    const text = await dump();
    expect([workspace.id, ...spellings].filter((spelling) => text.includes(spelling))).toEqual([workspace.id]);
  }

  for (let round = 1; round <= rounds; round++) {
    await workspace.start();
    await workspace.sh(`echo ${round} >>${marker}`);
    await workspace.stop();
  }
  await cloud(["start", "demo"]);
  const lines = [marker, ...Array.from({ length: rounds }, (_, index) => index + 1)];
  expect(await inside(`cat ${marker}; ls /tmp`)).toBe(`${lines.join("\n")}\n`);
  expect(await withKey(env.PADDOCK_MODEL_KEY)).toBe(401);

  await cloud(["delete", "demo", "--yes"]);
  expect([await cloud(["list"]), disks?.() ?? readdirSync(join(paddock.stateDir, disksFolder))]).toEqual(["", []]);
}
