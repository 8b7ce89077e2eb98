import { createSocket } from "node:dgram";
import { once } from "node:events";
import packets from "dns-packet";

/** A name server on loopback that notes each name it is asked for. `records` is by "TYPE name". */
export async function startNameServer(records = {}) {
  const asked = [];
  const socket = createSocket("udp4", (query, { port, address }) => {
    const { id, questions } = packets.decode(query);
    const [{ name, type }] = questions;
    asked.push(name);
    const answers = (records[`${type} ${name}`] ?? []).map((data) => ({ name, type, data }));
    socket.send(
      packets.encode({ type: "response", id, flags: packets.RECURSION_AVAILABLE, questions, answers }),
      port,
      address,
    );
  });
  await once(socket.bind(0, "127.0.0.1"), "listening");
  return { asked, env: { PADDOCK_DNS_SERVERS: `127.0.0.1:${socket.unref().address().port}` } };
}
