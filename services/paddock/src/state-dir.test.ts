import { chmodSync, existsSync, statSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { scratch } from "#test/scratch.ts";
import { StateDir } from "./state-dir.ts";

const open = (path, create = true) => new StateDir(path, { create });
const modeOf = (path) => statSync(path).mode & 0o777;

test("a new or empty folder is closed to others", () => {
  const empty = scratch();
  chmodSync(empty, 0o755);
  expect([open(join(scratch(), "a/b")), open(empty)].map(({ path }) => modeOf(path))).toEqual([0o700, 0o700]);
});

test("an open folder with other things in it is refused and left as it is", () => {
  const home = scratch();
  writeFileSync(join(home, "notes"), "");
  chmodSync(home, 0o755);
  expect(() => open(home)).toThrow("chmod 700");
  expect(modeOf(home)).toBe(0o755);
});

test("a link, a file, a system folder, and for lesser commands a missing folder, are refused", () => {
  const folder = scratch();
  symlinkSync(scratch(), join(folder, "link"));
  writeFileSync(join(folder, "file"), "");
  expect(() => open(join(folder, "link"))).toThrow("symbolic link");
  expect(() => open(join(folder, "file"))).toThrow("not a folder");
  expect(() => open("/usr/local/var/paddock-test", false)).toThrow("system folder");
  expect(() => open(join(folder, "missing"), false)).toThrow("does not exist");
  expect(existsSync(join(folder, "missing"))).toBe(false);
});
