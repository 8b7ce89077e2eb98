// A stand-in for KMS with what moto lacks: keys that can be disabled, a check of the named key, and outages.
import { randomBytes, randomUUID } from "node:crypto";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { isDeepStrictEqual } from "node:util";
import { closeServer, onLoopback } from "../http.ts";
import { account, region } from "./clients.ts";

export async function startKms() {
  const [arns, blobs] = [new Map(), new Map()];
  const refuse = (type) => {
    throw Object.assign(new Error(type), { type });
  };

  function usable(keyId) {
    const arn = arns.get(keyId) ?? refuse("NotFoundException");
    return standIn.disabled.has(arn) ? refuse("DisabledException") : arn;
  }

  function wrap(keyId, plaintext, context) {
    const CiphertextBlob = randomBytes(48).toString("base64");
    blobs.set(CiphertextBlob, { arn: usable(keyId), plaintext, context });
    return { CiphertextBlob };
  }

  function unwrap(keyId, blob, context) {
    const stored = blobs.get(blob);
    if (!isDeepStrictEqual(stored?.context, context)) refuse("InvalidCiphertextException");
    return stored.arn === usable(keyId) ? stored.plaintext : refuse("IncorrectKeyException");
  }

  const actions = {
    DescribeKey: ({ KeyId }) => {
      const Arn = arns.get(KeyId) ?? refuse("NotFoundException");
      return {
        KeyMetadata: {
          Arn,
          KeySpec: "SYMMETRIC_DEFAULT",
          KeyState: standIn.disabled.has(Arn) ? "Disabled" : "Enabled",
        },
      };
    },
    Encrypt: ({ KeyId, Plaintext, EncryptionContext }) => wrap(KeyId, Plaintext, EncryptionContext),
    Decrypt: ({ KeyId, CiphertextBlob, EncryptionContext }) => ({
      Plaintext: unwrap(KeyId, CiphertextBlob, EncryptionContext),
    }),
    ReEncrypt: (request) =>
      wrap(
        request.DestinationKeyId,
        unwrap(request.SourceKeyId, request.CiphertextBlob, request.SourceEncryptionContext),
        request.DestinationEncryptionContext,
      ),
  };

  const server = createServer(async (incoming, response) => {
    const call = { action: incoming.headers["x-amz-target"].split(".")[1], ...(await json(incoming)) };
    standIn.calls.push(call);
    if (await standIn.isDown(call)) return void response.destroy();
    response.setHeader("content-type", "application/x-amz-json-1.1");
    try {
      response.end(JSON.stringify(actions[call.action](call)));
    } catch ({ type }) {
      response.writeHead(400).end(JSON.stringify({ __type: type, message: type }));
    }
  });

  const standIn = {
    url: `http://127.0.0.1:${await onLoopback(server)}`,
    calls: [],
    disabled: new Set(),
    isDown: () => false,
    createKey(alias?) {
      const arn = `arn:aws:kms:${region}:${account}:key/${randomUUID()}`;
      arns.set(arn, arn).set(alias, arn);
      return arn;
    },
    close: () => closeServer(server),
  };
  return standIn;
}
