import * as fc from "fast-check";
import { expect, test } from "vitest";
import { costOfTokens, formatCredits, parseCredits, parseUsd, tokensFor } from "./money.ts";

const amount = fc.bigInt(0n, 10n ** 18n);

test("amounts survive being written and read", () =>
  fc.assert(fc.property(amount, (micros) => parseCredits(formatCredits(micros)) === micros)));

test("a credit is a cent", () => {
  expect([parseUsd("0.01"), parseCredits("1"), formatCredits(-1_500_000n)]).toEqual([1_000_000n, 1_000_000n, "-1.5"]);
});

test.each(["", "1e3", "-1", "1,5", " 1", "0.0000001", "."])("%j is not an amount", (text) => {
  expect(() => parseCredits(text)).toThrow("not a decimal");
});

test("tokensFor gives the most tokens that an amount pays for", () =>
  fc.assert(
    fc.property(fc.bigInt(0n, 2_000_000_000n), fc.bigInt(1n, 10n ** 12n), (micros, price) => {
      const tokens = tokensFor(micros, price);
      return costOfTokens(tokens, price) <= micros && costOfTokens(tokens + 1, price) > micros;
    }),
  ));
