import * as fc from "fast-check";
import { expect, test } from "vitest";
import { Masker } from "./masking.ts";

const word = (minLength, maxLength) => fc.string({ unit: fc.constantFrom("a", "b", "c"), minLength, maxLength });

test("however the stream is cut up, exactly the bytes of values are starred", () =>
  fc.assert(
    fc.property(fc.array(word(2, 5), { maxLength: 3 }), fc.array(word(0, 6)), (values, chunks) => {
      const masker = new Masker(values);
      const shown = chunks.map((chunk) => masker.push(Buffer.from(chunk))).join("") + masker.flush();
      const text = chunks.join("");
      const isHidden = (index) =>
        values.some((value) => [...value].some((_, back) => back <= index && text.startsWith(value, index - back)));
      expect(shown).toBe([...text].map((letter, index) => (isHidden(index) ? "*" : letter)).join(""));
    }),
    { numRuns: 2000 },
  ));

test("only what could begin a value is kept back", () => {
  const masker = new Masker(["secret"]);
  expect(["$ ", "a sec", "ond "].map((chunk) => masker.push(Buffer.from(chunk)).toString())).toEqual([
    "$ ",
    "a ",
    "second ",
  ]);
});
