import { existsSync, globSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { limits } from "@paddock/contract";
import { guestLimits } from "@paddock/tunnel";
import { expect, test } from "vitest";
import { Settings } from "../../services/paddock/src/settings.ts";

const read = (path) => readFileSync(path, "utf8");

test("the page of limits has every limit, at its value", () => {
  const units = { "": 1, s: 1000, KiB: 2 ** 10, MiB: 2 ** 20 };
  const rows = [...read("docs/limits.md").matchAll(/^\| `(\w+)` \| ([\d,]+) ?(\w*) \|/gm)];
  const listed = rows.map(([, name, number, unit]) => [name, Number(number.replaceAll(",", "")) * units[unit]]);
  expect(Object.fromEntries(listed)).toEqual({ ...limits, ...guestLimits });
});

test("every setting is explained", () => {
  expect(Object.keys(Settings.shape).filter((name) => !read("docs/operating.md").includes(`\`${name}\``))).toEqual([]);
});

test.each(globSync(["*.md", "docs/*.md"]))("the links in %s lead somewhere", (page) => {
  const anchorsIn = (file) =>
    [...read(file).matchAll(/^#+ (.*)/gm)].map(([, title]) =>
      title
        .toLowerCase()
        .replace(/[^\w -]/g, "")
        .replaceAll(" ", "-"),
    );
  const dead = [...read(page).matchAll(/\]\((?!http)([^)#]*)#?([^)]*)/g)].filter(([, target, anchor]) => {
    const file = target ? join(dirname(page), target) : page;
    return !existsSync(file) || (anchor && !anchorsIn(file).includes(anchor));
  });
  expect(dead.map(([link]) => link)).toEqual([]);
});
