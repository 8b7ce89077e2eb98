// Paddock as a newcomer gets it. Each install starts from the files that git tracks, with a cache of its own.
import { chmodSync, cpSync, existsSync, readdirSync } from "node:fs";
import { dirname, join } from "node:path";
import { giveTo, isRoot, withoutRoot } from "@paddock/host";
import { expect, test } from "vitest";
import { checkout, processesUsing, runOk, start } from "#test/commands.ts";
import { asOperator, up } from "#test/installation.ts";
import { doMainJob } from "#test/main-job.ts";
import { scratch } from "#test/scratch.ts";

const source = scratch();
for (const file of (await runOk(["git", "ls-files", "-z", "-co", "--exclude-standard"], { cwd: checkout })).split(
  "\0",
)) {
  if (file && existsSync(join(checkout, file))) cpSync(join(checkout, file), join(source, file));
}
await runOk(
  ["sh", "-ec", "git init -q; git add -A; git -c user.name=test -c user.email=test@example.com commit -qm snapshot"],
  { cwd: source },
);

const clone = join(scratch(), "paddock");
const newMachine = { PADDOCK_CACHE_DIR: "" };
const binsIn = (prefix) => ({ paddock: [join(prefix, "bin/paddock")], agent: [join(prefix, "bin/agent")] });
const install = (prefix, ...what) =>
  runOk(["npm", "install", "--global", "--prefix", prefix, ...what], { cwd: prefix });

test("in a fresh clone, npm start alone sets up and runs, and the next time skips the set-up", async () => {
  await runOk(["git", "clone", "-q", source, clone]);
  const stateDir = join(scratch(), "state");
  const npmStart = () =>
    start(["npm", "start", "--", "--json", "--port", "0", "--state-dir", stateDir], { cwd: clone, env: newMachine });
  const first = npmStart();
  const ready = JSON.parse((await first.printed(/^\{.*\n/m))[0]);
  await doMainJob({ ...ready, ...asOperator(ready), stateDir }, { ...binsIn(clone), rounds: 1 });
  expect((await first.stop()).stderr).toMatch(/Installing npm dependencies.*Building Paddock/s);
  expect(processesUsing(stateDir)).toEqual([]);

  const second = npmStart();
  await second.printed(/apiUrl/);
  expect((await second.stop()).stderr).not.toMatch(/Installing|Building/);
  expect(await runOk(["git", "status", "--porcelain"], { cwd: clone })).toBe("");
});

test("the packed package installs elsewhere, and does the main job for an ordinary user", async () => {
  const [prefix, home] = [scratch(), scratch()];
  await runOk(["npm", "pack", "--pack-destination", prefix], { cwd: clone });
  await install(prefix, join(prefix, readdirSync(prefix)[0]));
  chmodSync(prefix, 0o755);

  const uid = 61_002;
  giveTo(uid, home);
  const node = dirname(dirname(process.execPath));
  const asUser = (command) =>
    withoutRoot(["env", `HOME=${home}`, ...command], {
      uid,
      name: "newcomer",
      fuse: true,
      folders: [prefix, home, node],
    });
  const { paddock, agent } = binsIn(prefix);
  const running = await up({ paddock: asUser(paddock), stateDir: join(home, "state"), env: newMachine });
  await doMainJob(running, { agent: asUser(agent), rounds: 1 });
  await running.running();
  expect(await runOk(["stat", "-c%u", running.stateDir])).toBe(`${isRoot() ? uid : process.getuid()}\n`);
  expect((await running.process.stop()).code).toBe(0);
  expect(processesUsing(running.stateDir)).toEqual([]);
});

test("an install from a git URL does the main job", async () => {
  const prefix = scratch();
  await install(prefix, "--install-links", `git+file://${source}`);
  const { paddock, agent } = binsIn(prefix);
  await doMainJob(await up({ paddock }), { agent, rounds: 1 });
});
