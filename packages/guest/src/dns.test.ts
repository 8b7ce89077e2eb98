import packets from "dns-packet";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { answerQuery } from "./dns.ts";
import { StandIns } from "./stand-ins.ts";

const ask = (standIns, name, type = "A") =>
  packets
    .decode(answerQuery(packets.encode({ type: "query", id: 7, questions: [{ name, type }] }), standIns))
    .answers.map(({ data }) => data);

test("a name keeps one stand-in whatever its case, and has no IPv6 address", () => {
  const standIns = new StandIns();
  expect(["a.test", "b.test", "A.Test"].flatMap((name) => ask(standIns, name))).toEqual([
    "198.18.0.2",
    "198.18.0.3",
    "198.18.0.2",
  ]);
  expect([standIns.nameAt("198.18.0.3"), ask(standIns, "a.test", "AAAA")]).toEqual(["b.test", []]);
});

test("addresses run out instead of being reused", () => {
  const standIns = new StandIns();
  const addresses = Array.from({ length: 2 ** 17 }, (_, index) => standIns.addressFor(`h${index}`)).filter(Boolean);
  expect([new Set(addresses).size, addresses.at(-1)]).toEqual([addresses.length, "198.19.255.254"]);
});

test("no packet makes the daemon throw", () =>
  fc.assert(
    fc.property(
      fc.uint8Array({ maxLength: 60, size: "max" }),
      (noise) => void answerQuery(Buffer.from(noise), new StandIns()),
    ),
  ));
