import { generateKeyPairSync, sign } from "node:crypto";
import { newId } from "@paddock/contract";
import { signedText } from "@paddock/tunnel";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { readHello } from "./handshake.ts";

const runId = newId("run");
const { publicKey, privateKey } = generateKeyPairSync("ed25519");
const guestKey = publicKey.export({ type: "spki", format: "der" });
const hello = {
  version: 1,
  runId,
  publicKey: guestKey.toString("base64"),
  signature: sign(null, signedText(runId, "nonce"), privateKey).toString("base64"),
};
const read = (message, nonce = "nonce") => readHello(Buffer.from(JSON.stringify(message)), nonce);

test("a hello proves its key for one run and one challenge", () => {
  expect(read(hello)).toEqual({ runId, guestKey });
  expect([read(hello, "another"), read({ ...hello, runId: newId("run") }), read({ ...hello, version: 2 })]).toEqual([
    undefined,
    undefined,
    undefined,
  ]);
});

test("anything else in any field, and any noise, is turned away without a throw", async () => {
  const value = fc.oneof(fc.jsonValue(), fc.base64String());
  await fc.assert(
    fc.property(
      fc.constantFrom("runId", "publicKey", "signature"),
      value,
      (field, other) => read({ ...hello, [field]: other }) === undefined,
    ),
  );
  await fc.assert(fc.property(fc.uint8Array(), (noise) => readHello(Buffer.from(noise), "nonce") === undefined));
});
