import * as fc from "fast-check";
import { expect, test } from "vitest";
import { RequestBody } from "./request-body.ts";

const parse = (text) => new RequestBody(Buffer.concat([Buffer.from(text), Buffer.alloc(40)]), Buffer.from(text).length);
const names = fc.oneof(
  fc.constantFrom("a", "b", "max_tokens"),
  fc.string({ unit: fc.constantFrom('"', "\n", ":", ",", "}", "é") }),
);
const text = fc.string({ unit: fc.constantFrom(...'"\\:,{}[x') });
const value = fc.oneof(text, fc.integer(), fc.array(fc.dictionary(names, text)));

test("changing members gives what changing the object would", async () => {
  const changes = fc.dictionary(names, fc.option(value, { nil: undefined }));
  await fc.assert(
    fc.property(fc.dictionary(names, value), changes, fc.constantFrom(0, 2, "\t"), (object, change, indent) => {
      const result = parse(JSON.stringify(object, null, indent)).with(change);
      expect(JSON.parse(result.toString())).toEqual(JSON.parse(JSON.stringify({ ...object, ...change })));
    }),
    { numRuns: 1000 },
  );
});

test("any bytes are either read or refused as bad input", async () => {
  const noise = fc.string({ unit: fc.constantFrom(...'{}[]",:\\a1 ') });
  await fc.assert(
    fc.property(fc.oneof(noise, fc.uint8Array()), (bytes) => {
      try {
        parse(bytes);
      } catch (error) {
        expect(error.status).toBe(400);
      }
    }),
    { numRuns: 2000 },
  );
});

test("a byte order mark is dropped, and escapes that encoders make are kept", () => {
  expect(String(parse('\ufeff{"max_tokens":9,"\\u003c":"\\u0041"}').with({ max_tokens: 5 }))).toBe(
    '{"\\u003c":"\\u0041","max_tokens":5}',
  );
});

test.each(
  [
    ['{"max_tokens":1,"max_tokens":99}', "same key twice"],
    ['{"a":[{"type":"x","type":"y"}]}', "same key twice"],
    ['{"a":"\\u0001","\\u006e":128}', "as an escape"],
    ['{"a":[{"file\\u005Fid":"f"}]}', "as an escape"],
    [`{"a":${"[".repeat(100_000)}`, "nested"],
    [`{"a":[${"0,".repeat(1_000_001)}0]}`, "JSON values"],
    ["[]", "not a JSON object"],
    [Buffer.from('{"a":"\xff"}', "latin1"), "UTF-8"],
  ].map(([text, words]) => [words, text]),
)("refuses with: %s", (words, text) => {
  expect(() => parse(text)).toThrow(words);
});
