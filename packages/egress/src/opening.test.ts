import { once } from "node:events";
import { duplexPair } from "node:stream";
import { connect } from "node:tls";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { readOpening } from "./opening.ts";

/** What a real TLS client sends first. */
async function helloFor(servername) {
  const [near, far] = duplexPair();
  const client = connect({ socket: near, servername }).on("error", () => {});
  const [hello] = await once(far, "data");
  client.destroy();
  return hello;
}

const hello = await helloFor("a.test");
const record = (data) => Buffer.concat([Buffer.of(22, 3, 1, data.length >> 8, data.length & 255), data]);

test("a real hello gives its name, or none if it has none", async () => {
  expect([readOpening(hello), readOpening(await helloFor(""))]).toEqual([
    { kind: "tls", names: ["a.test"] },
    { kind: "tls", names: [] },
  ]);
});

test("however a hello is cut into records, its name is found, and nothing is decided before it is whole", () =>
  fc.assert(
    fc.property(fc.integer({ min: 1, max: 300 }), fc.nat(), (size, cut) => {
      const message = hello.subarray(5);
      const bytes = Buffer.concat(
        Array.from({ length: Math.ceil(message.length / size) }, (_, index) =>
          record(message.subarray(index * size, (index + 1) * size)),
        ),
      );
      expect([readOpening(bytes).names, readOpening(bytes.subarray(0, 1 + (cut % (bytes.length - 1))))]).toEqual([
        ["a.test"],
        undefined,
      ]);
    }),
  ));

test("no damage to a hello makes the reader throw, and no opening is awaited for ever", () =>
  fc.assert(
    fc.property(fc.array(fc.tuple(fc.nat(250), fc.nat(255)), { maxLength: 4 }), (changes) => {
      const damaged = Buffer.from(hello);
      for (const [at, byte] of changes) damaged[at] = byte;
      readOpening(damaged);
      return readOpening(Buffer.concat([damaged, Buffer.alloc(32_768)])) !== undefined;
    }),
    { numRuns: 2000 },
  ));

test.each([
  ["GET /a?b HTTP/1.1\r\nHost: a", "http"],
  ["GET /a HT", undefined],
  ["SSH-2.0-OpenSSH", "ssh"],
  ["PRI * HTTP/2.0\r\n", "unknown"],
  ["\r\nGET / HTTP/1.1\r\n", "unknown"],
  ["get / HTTP/1.1\r\n", "unknown"],
  ["HELLO there\n", "unknown"],
])("%j is %s", (text, kind) => {
  expect(readOpening(Buffer.from(text))?.kind).toBe(kind);
});
