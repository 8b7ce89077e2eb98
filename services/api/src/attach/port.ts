import type { Socket } from "node:net";
import { finished } from "node:stream/promises";
import { attachCloseCodes, dataKinds } from "@paddock/contract";
import type { WebSocket } from "ws";
import { hangUp, listen, notify, sendData } from "./socket.ts";

/** One TCP connection. Each direction ends by itself. */
export async function carryPort(client: WebSocket, guest: Socket): Promise<void> {
  listen(client, guest, (message) => {
    if (Buffer.isBuffer(message)) guest.write(message);
    else if (message.type === "eof") guest.end();
  });
  notify(client, { type: "attached", terminal: null, readOnly: false, inputBytes: 0 });
  for await (const chunk of guest.iterator({ destroyOnReturn: false }))
    await sendData(client, Buffer.concat([Buffer.of(dataKinds.stdout), chunk]));
  notify(client, { type: "eof" });
  await finished(guest);
  hangUp(client, attachCloseCodes.done, "");
}
