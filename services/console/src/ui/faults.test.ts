import { Ceilings, parseInput, SecretSettings } from "@paddock/contract";
import { expect, test } from "vitest";
import { placeFaults } from "./faults.ts";

test.each([
  [Ceilings, "maxIdleMs", 1e12, /^This must be at most [\d,]{1,7} minutes\.$/],
  [Ceilings, "maxWorkspaces", 1e9, /^This must be at most [\d,]+\.$/],
  [Ceilings, "maxWorkspaces", 1.5, /^This must be a whole number\.$/],
  [SecretSettings.pick({ value: true }), "value", "abc", /^This must have at least 4 characters\.$/],
])("a bound is given in the field's own terms (%#)", (schema, field, value, words) => {
  const refuse = async () => parseInput(schema, { [field]: value });
  return expect(refuse().catch(({ message }) => placeFaults(message, [field]).get(field))).resolves.toMatch(words);
});
