import * as fs from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import * as fc from "fast-check";
import { Header } from "tar";
import { expect, test } from "vitest";
import { scratch } from "#test/scratch.ts";
import { unpackAs } from "./unpack.ts";

function archive(entries) {
  const blocks = entries.flatMap(([type, path, linkpath]) => {
    const header = new Header({ type, path, linkpath, size: type === "File" ? 3 : 0, mode: 0o4755 });
    header.encode();
    return type === "File" ? [header.block, Buffer.concat([Buffer.from("new")], 512)] : header.block;
  });
  return Buffer.concat([...blocks, Buffer.alloc(1024)]);
}

async function unpack(root, bytes) {
  const unpacking = await unpackAs(root, { mayBeLink: false }, () => {});
  try {
    unpacking.write(bytes);
    unpacking.finish();
  } finally {
    unpacking.discard();
  }
}

test("no archive writes outside the target, or leaves a link that leads out", async () => {
  const around = scratch();
  const [root, outside] = [join(around, "target"), join(around, "outside")];
  fs.mkdirSync(outside);
  fs.writeFileSync(join(outside, "a"), "old");
  const path = fc
    .array(fc.constantFrom("a", "a", "b", "..", ".", "out", "hard", "outside"), { minLength: 1, maxLength: 3 })
    .map((parts) => parts.join("/"));
  const entry = fc.tuple(
    fc.constantFrom("File", "Directory", "SymbolicLink", "SymbolicLink", "Link", "FIFO"),
    fc.oneof({ weight: 9, arbitrary: path.map((rest) => `top/${rest}`) }, fc.constantFrom("top", `${outside}/a`)),
    fc.oneof(path, fc.constant(outside)),
  );
  await fc.assert(
    fc.asyncProperty(fc.array(entry, { maxLength: 5 }), async (entries) => {
      fs.rmSync(root, { recursive: true, force: true });
      fs.mkdirSync(root);
      fs.symlinkSync(outside, join(root, "out"));
      fs.linkSync(join(outside, "a"), join(root, "hard"));
      const withLinks = entries.map(([type, path, target]) => [type, path, type.endsWith("Link") ? target : undefined]);
      await unpack(root, archive(withLinks)).catch(() => {});
      expect([fs.readdirSync(around), fs.readdirSync(outside), fs.readFileSync(join(outside, "a"), "utf8")]).toEqual([
        ["outside", "target"],
        ["a"],
        "old",
      ]);
      for (const name of ["a", "b", "a/a", "a/b"].map((each) => join(root, each)).filter(fs.existsSync)) {
        const isOurs = !fs.realpathSync.native(name).startsWith(outside);
        if (isOurs) expect(fs.realpathSync.native(name).startsWith(root)).toBe(true);
      }
    }),
    { numRuns: 1000 },
  );
});

test("a copy that is cut short or compressed leaves the old file, and none is setuid", async () => {
  const folder = scratch();
  const file = join(folder, "file");
  const whole = archive([["File", "any name"]]);
  fs.writeFileSync(file, "old");
  for (const bytes of [whole.subarray(0, 513), gzipSync(whole)]) await expect(unpack(file, bytes)).rejects.toThrow();
  expect([fs.readdirSync(folder), fs.readFileSync(file, "utf8")]).toEqual([["file"], "old"]);
  await unpack(file, whole);
  expect([fs.readFileSync(file, "utf8"), fs.statSync(file).mode & 0o7100]).toEqual(["new", 0o100]);
});
