import { createSocket } from "node:dgram";
import { once } from "node:events";
import type { Socket } from "node:net";
import packets, { type Answer } from "dns-packet";
import type { StandIns } from "./stand-ins.ts";

const serverFailure = 2;

/** Answers a query for an address with a stand-in, and any other with no records. Nothing is looked up here. */
export function answerQuery(query: Buffer, standIns: StandIns): Buffer | undefined {
  try {
    const { id, type, questions: [question] = [] } = packets.decode(query);
    if (type !== "query" || !question) return undefined;
    const name = question.name.toLowerCase();
    const answers: Answer[] = [];
    let flags = packets.RECURSION_DESIRED | packets.RECURSION_AVAILABLE;
    if (question.type === "A") {
      const data = /(^|\.)localhost$/.test(name) ? "127.0.0.1" : standIns.addressFor(name);
      if (data) answers.push({ type: "A", name: question.name, ttl: 3600, data });
      else flags |= serverFailure;
    }
    return packets.encode({ type: "response", id, flags, questions: [question], answers });
  } catch {
    return undefined;
  }
}

export async function serveDns(standIns: StandIns): Promise<void> {
  const socket = createSocket("udp4", (query, { port, address }) => {
    const answer = answerQuery(query, standIns);
    if (answer && port > 0) socket.send(answer, port, address, () => {});
  });
  await once(socket.bind(53), "listening");
}

/** Over TCP, each message follows its length in two bytes. */
export function serveDnsStream(socket: Socket, standIns: StandIns): void {
  let pending = Buffer.alloc(0);
  socket.on("end", () => socket.end());
  socket.on("data", (chunk: Buffer) => {
    pending = Buffer.concat([pending, chunk]);
    while (pending.length >= 2 && pending.length >= 2 + pending.readUInt16BE()) {
      const end = 2 + pending.readUInt16BE();
      const answer = answerQuery(pending.subarray(2, end), standIns);
      if (!answer || socket.writableNeedDrain) return socket.destroy();
      socket.write(Buffer.concat([Buffer.of(answer.length >> 8, answer.length & 255), answer]));
      pending = pending.subarray(end);
    }
  });
  socket.resume();
}
