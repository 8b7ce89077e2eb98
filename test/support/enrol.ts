import { generateKeyPairSync, sign } from "node:crypto";
import { once } from "node:events";
import { protocolVersion, signedText } from "@paddock/tunnel";
import { WebSocket } from "ws";

export const guestKeys = () => generateKeyPairSync("ed25519");

/**
 * Presents an enrolment token, by default with a new key. `outcome` is "accepted" or the close code. `onAccepted` gets
 * the socket before any later message is lost.
 */
export async function enrol(url, runId, enrolmentToken, { keys = guestKeys(), onAccepted = (_) => {} } = {}) {
  const socket = new WebSocket(`${url}/tunnel`);
  const { nonce } = JSON.parse((await once(socket, "message"))[0]);
  const publicKey = keys.publicKey.export({ type: "spki", format: "der" }).toString("base64");
  const signature = sign(null, signedText(runId, nonce), keys.privateKey).toString("base64");
  socket.send(JSON.stringify({ version: protocolVersion, runId, enrolmentToken, publicKey, signature }));
  socket.once("message", () => onAccepted(socket));
  const closed = once(socket, "close").then(([code]) => code);
  return { outcome: await Promise.race([closed, once(socket, "message").then(() => "accepted")]) };
}
