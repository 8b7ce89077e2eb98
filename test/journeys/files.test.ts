// What moves between a user's machine and a workspace besides terminals: files, ports and packages.
import { randomBytes } from "node:crypto";
import * as fs from "node:fs";
import { connect } from "node:net";
import { join } from "node:path";
import { buffer } from "node:stream/consumers";
import { expect, test } from "vitest";
import { bin, run, runOk, start } from "#test/commands.ts";
import { up } from "#test/installation.ts";
import { scratch } from "#test/scratch.ts";

const paddock = await up();
const workspace = await paddock.running({ name: "box" });
const here = scratch();
const cloud = (...args) => run([...bin.agent, "cloud", ...args], { env: paddock.cliEnv, cwd: here });
const quiet = { code: 0, stdout: "", stderr: "" };

test("a folder goes in and comes back the same, with its modes, links and awkward names", async () => {
  const source = join(here, "-my tree");
  fs.mkdirSync(join(source, "empty", "deeper"), { recursive: true });
  for (const name of ["@at", "--flag", "new\nline", "back\\n", "é日本".repeat(25), ".hidden"])
    fs.writeFileSync(join(source, name), name);
  fs.writeFileSync(join(source, "big"), randomBytes(5_000_000), { mode: 0o755 });
  fs.writeFileSync(join(source, "nothing"), "");
  fs.symlinkSync("../big", join(source, "empty", "link"));
  fs.linkSync(join(source, "@at"), join(source, "twin"));
  expect(await cloud("cp", "./-my tree", "box:")).toEqual(quiet);
  expect(await cloud("cp", "box:~/-my tree", "back")).toEqual(quiet);
  await runOk(["diff", "-r", "--no-dereference", source, join(here, "back")]);
  expect(fs.statSync(join(here, "back/big")).mode & 0o100).toBe(0o100);
});

test("a file is placed as cp would place it, and what is missing is named", async () => {
  fs.writeFileSync(join(here, "a.txt"), "a");
  fs.mkdirSync(join(here, "into"));
  for (const target of ["box:b.txt", "box:made/", "box:/tmp"])
    expect(await cloud("cp", "a.txt", target)).toEqual(quiet);
  expect(await workspace.sh("cat b.txt made/a.txt /tmp/a.txt")).toBe("aaa");
  for (const [from, to] of [
    ["box:b.txt", "into"],
    ["box:made/.", "into"],
    ["box:made", "into/"],
  ])
    expect(await cloud("cp", from, to)).toEqual(quiet);
  expect(fs.readdirSync(join(here, "into"), { recursive: true }).sort()).toEqual([
    "a.txt",
    "b.txt",
    "made",
    "made/a.txt",
  ]);
  for (const [from, to] of [
    ["box:absent", "x"],
    ["absent", "box:"],
    ["a.txt", "box:absent/x"],
    ["box:b.txt", "absent/x"],
  ])
    expect(await cloud("cp", from, to)).toMatchObject({
      code: 1,
      stderr: expect.stringMatching(/no (file or )?folder absent/),
    });
});

test("a port on the loopback is forwarded, with a half-close; a closed one is named, and a stop ends it", async () => {
  const other = await paddock.running();
  const echo =
    "require('net').createServer({ allowHalfOpen: true }, (s) => s.pipe(s)).listen(3000, '127.0.0.1', () => require('fs').writeFileSync('up', ''))";
  await other.sh(`node -e "${echo}" >/dev/null & until [ -e up ]; do sleep 0.02; done`);
  const client = start([...bin.agent, "cloud", "port-forward", other.name, "0:3000", "0:3001"], {
    env: paddock.cliEnv,
  });
  const [, open, closed] = await client.printed(/127.0.0.1:(\d+) .*\n127.0.0.1:(\d+) /);
  const bytes = randomBytes(8_000_000);
  const echoed = await Promise.all([1, 2, 3].map(() => buffer(connect(open, "127.0.0.1").end(bytes))));
  expect(echoed.map((each) => each.equals(bytes))).toEqual([true, true, true]);
  await expect(buffer(connect(closed, "127.0.0.1"))).rejects.toThrow("ECONNRESET");
  await other.stop();
  expect(await client.ended).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/Nothing listens on port 3001.*is stop/s),
  });
});

test("what npm -g and pip install is in the home and on the path, also after a stop", async () => {
  await workspace.sh(`mkdir -p n p/w-1.dist-info; cd n
    echo '{"name":"n","version":"1.0.0","bin":{"from-npm":"n.js"}}' >package.json
    printf '#!/usr/bin/env node\\nconsole.log("npm")' >n.js; npm install -g --offline "$(npm pack)"; cd ../p
    echo 'def main(): print("pip")' >w.py; cd w-1.dist-info; touch RECORD
    printf 'Metadata-Version: 2.1\\nName: w\\nVersion: 1\\n' >METADATA; printf 'Wheel-Version: 1.0\\nRoot-Is-Purelib: true\\n' >WHEEL
    printf '[console_scripts]\\nfrom-pip = w:main\\n' >entry_points.txt; cd ..
    python3 -m zipfile -c ../w-1-py3-none-any.whl *; python3 -m pip install --no-index ../w-1-py3-none-any.whl`);
  await workspace.stop().then(workspace.start);
  expect(await workspace.sh("from-npm; from-pip")).toBe("npm\npip\n");
});

test("bash completes commands, options, their values and names", async () => {
  const script = `source <(agent cloud completion bash)
    try() { COMP_WORDS=(agent cloud "$@"); COMP_CWORD=$(($# + 1)); _agent; echo "\${COMPREPLY[*]}"; }
    try at; try env im; try run --ag; try run --agent co; try shell b; try run -w b`;
  const env = { ...paddock.cliEnv, PATH: `${join(bin.agent[0], "..")}:${process.env.PATH}` };
  expect(await runOk(["bash", "-c", script], { env })).toBe("attach\nimport\n--agent\ncodex\nbox\nbox\n");
});
