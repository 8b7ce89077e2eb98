// These are pure: nothing here is looked up or dialled.
import { newId, normalizeHost } from "@paddock/contract";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { isPublicAddress, parseDestination, parseInternalHosts, routeTo } from "./index.ts";

const names = { "public.test": ["93.184.215.14", "2606:4700::1"], "mixed.test": ["93.184.215.14", "10.0.0.1"] };
const favoured = newId("org");
const network = {
  internalHosts: parseInternalHosts(`Git.Test.:22=127.0.0.1:2222, own.test:80=127.0.0.1:81@${favoured}`),
  resolve: async (name) => names[name] ?? [],
};
const route = (text, orgId = newId("org")) => routeTo(parseDestination(text), orgId, network);

test.each(
  `0.0.0.0 127.0.0.1 127.1 0x7f.1 2130706433 0177.0.0.1 １２７.0.0.1 10.1.2.3 172.16.0.1 192.168.0.1 169.254.169.254 100.64.0.1
  198.18.0.1 192.0.0.1 224.0.0.1 240.0.0.1 255.255.255.255 [::] [::1] [::ffff:127.0.0.1] [::ffff:8.8.8.8] [::7f00:1] [64:ff9b::a00:1]
  [2002:7f00:1::] [2001::1] [fe80::1] [fec0::1] [fd00:ec2::254] [ff02::1] localhost a.LOCALHOST. mixed.test`.split(
    /\s+/,
  ),
)("%s is refused", async (host) => {
  expect(await route(`${host}:443`)).toMatchObject({
    verdict: "refused",
    reason: expect.stringContaining("not a public address"),
  });
});

test("a public name gives the addresses that were checked", async () => {
  expect(await route("PUBLIC.test.:443")).toEqual({
    verdict: "allowed",
    addresses: names["public.test"],
    port: 443,
    isInternal: false,
  });
  expect((await route("nowhere.test:80")).verdict).toBe("unresolved");
});

test("the operator's internal hosts pass, on their own port, for all or for the organizations named", async () => {
  expect(await route("git.test:22")).toEqual({
    verdict: "allowed",
    addresses: ["127.0.0.1"],
    port: 2222,
    isInternal: true,
  });
  const verdicts = await Promise.all([route("git.test:80"), route("own.test:80", favoured), route("own.test:80")]);
  expect(verdicts.map(({ verdict }) => verdict)).toEqual(["unresolved", "allowed", "unresolved"]);
  expect(() => parseInternalHosts("git.test=127.0.0.1")).toThrow("name:port=address:port");
  expect(() => parseInternalHosts("git.test:22=127.0.0.1:22@")).toThrow("organizations' ids");
});

test("every spelling of an IPv4 address gets the same verdict", () =>
  fc.assert(
    fc.property(fc.ipV4(), (address) => {
      const parts = address.split(".").map(Number);
      const spellings = [
        String(parts.reduce((sum, part) => sum * 256 + part)),
        parts.map((part) => `0x${part.toString(16)}`).join("."),
        `${address}.`,
      ];
      expect(spellings.map(normalizeHost)).toEqual([address, address, address]);
      expect(isPublicAddress(`::ffff:${address}`)).toBe(false);
    }),
  ));

test("a host is normalized once and for all, or not at all", () =>
  fc.assert(
    fc.property(
      fc.oneof(
        fc.domain(),
        fc.ipV6(),
        fc.string({ unit: "binary" }),
        fc.string({ unit: fc.constantFrom(..."a0x.-:[]。") }),
      ),
      (text) => {
        const host = normalizeHost(text);
        return host === undefined || normalizeHost(host) === host;
      },
    ),
    { numRuns: 3000 },
  ));
