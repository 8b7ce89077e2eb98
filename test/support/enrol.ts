import { generateKeyPairSync, sign } from "node:crypto";
import { once } from "node:events";
import { protocolVersion, signedText } from "@paddock/tunnel";
import { WebSocket } from "ws";

/** Presents an enrolment token with a new key. `outcome` is "accepted" or the close code. */
export async function enrol(url, runId, enrolmentToken) {
  const socket = new WebSocket(`${url}/tunnel`);
  const { nonce } = JSON.parse((await once(socket, "message"))[0]);
  const keys = generateKeyPairSync("ed25519");
  const publicKey = keys.publicKey.export({ type: "spki", format: "der" }).toString("base64");
  const signature = sign(null, signedText(runId, nonce), keys.privateKey).toString("base64");
  socket.send(JSON.stringify({ version: protocolVersion, runId, enrolmentToken, publicKey, signature }));
  const closed = once(socket, "close").then(([code]) => code);
  return { outcome: await Promise.race([closed, once(socket, "message").then(() => "accepted")]) };
}
