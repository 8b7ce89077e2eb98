import * as fc from "fast-check";
import { expect, test } from "vitest";
import { effectivePolicy, explainRefusal, judgeHost } from "./index.ts";

const judge = (organization, workspace, host) =>
  judgeHost(effectivePolicy({}, { egress: organization }, { egress: workspace }).egress, host);
const list = fc.subarray(["a.test", "*.a.test", "x.a.test", "b.test"]);
const rules = fc.record({ mode: fc.constantFrom("open", "allowlist", "ask", "none"), allow: list, deny: list });
const host = fc.constantFrom("a.test", "x.a.test", "y.a.test", "b.test", "c.test", "93.184.215.14");
const tightness = ({ verdict }) => ["allow", "ask", "refuse"].indexOf(verdict);

test("a workspace can only tighten its organization's rules", () =>
  fc.assert(
    fc.property(rules, rules, host, (organization, workspace, name) => {
      const alone = [judge(organization, null, name), judge(null, workspace, name)];
      return tightness(judge(organization, workspace, name)) === Math.max(...alone.map(tightness));
    }),
    { numRuns: 1000 },
  ));

test("deny wins, in every mode", () =>
  fc.assert(
    fc.property(
      rules,
      (given) => judge(null, { ...given, allow: ["x.a.test"], deny: ["*.a.test"] }, "x.a.test").rule === "deny",
    ),
  ));

test("a bare address passes only where everything does", () =>
  fc.assert(
    fc.property(
      rules,
      (given) =>
        judge(null, given, "93.184.215.14").verdict ===
        (given.mode === "open" && given.deny.length === 0 ? "allow" : "refuse"),
    ),
  ));

test.each([
  ["open", "allow", "allow"],
  ["allowlist", "allow", "refuse"],
  ["ask", "allow", "ask"],
  ["none", "refuse", "refuse"],
])("in %s, a listed host gets %s and another %s", (mode, ...verdicts) => {
  expect(["a.test", "b.test"].map((name) => judge(null, { mode, allow: ["a.test"] }, name).verdict)).toEqual(verdicts);
});

test("a refusal names whose rule it was, and the command that lifts it", () => {
  const explain = (...levels) => explainRefusal(judge(...levels, "a.test"), "a.test", "demo");
  expect(explain(null, { mode: "allowlist" })).toMatch(
    /this workspace's allowlist.*: agent cloud egress allow demo a\.test$/,
  );
  expect(explain({ mode: "open", deny: ["*.test"] }, { mode: "none" })).toMatch(
    /organization's deny list has \*\.test.*remove --all-workspaces '\*\.test'$/,
  );
});
