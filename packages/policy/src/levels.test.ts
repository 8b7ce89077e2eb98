import * as fc from "fast-check";
import { expect, test } from "vitest";
import { effectivePolicy } from "./index.ts";

const maybe = (values) => fc.option(values);
const policy = fc.record(
  {
    maxRunningWorkspaces: maybe(fc.nat(20)),
    requireIsolation: maybe(fc.constantFrom("sandbox", "vm")),
    maxCreditsPerRequest: maybe(fc.integer({ min: 1, max: 2000 }).map(String)),
  },
  { requiredKeys: [] },
);

test("the tightest rule of any level wins", () =>
  fc.assert(
    fc.property(fc.tuple(policy, policy, policy), (levels) => {
      const all = (name) => levels.map((level) => level[name]).filter((value) => value != null);
      expect(effectivePolicy(...levels)).toMatchObject({
        maxRunningWorkspaces: { value: Math.min(10_000, ...all("maxRunningWorkspaces")) },
        requireIsolation: { value: all("requireIsolation").includes("vm") ? "vm" : "sandbox" },
        requestCap: { value: BigInt(Math.min(2000, ...all("maxCreditsPerRequest"))) * 1_000_000n },
      });
    }),
  ));

test("a rule names the highest level that set it", () => {
  const { maxRunningWorkspaces } = effectivePolicy(
    { maxRunningWorkspaces: 5 },
    { maxRunningWorkspaces: 2 },
    { maxRunningWorkspaces: 2 },
  );
  expect(maxRunningWorkspaces).toEqual({ value: 2, level: "organization" });
});
