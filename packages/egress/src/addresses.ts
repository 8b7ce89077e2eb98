import { isIP, type LookupFunction } from "node:net";
import ipaddr from "ipaddr.js";

const globalUnicast = ipaddr.parseCIDR("2000::/3");

/** False for every special range: loopback, private, link-local, shared, multicast, mapped, translated, reserved. */
export function isPublicAddress(text: string): boolean {
  if (!isIP(text) || text.includes("%")) return false;
  const address = ipaddr.parse(text);
  return address.range() === "unicast" && (address.kind() === "ipv4" || address.match(globalUnicast));
}

/** Options for `net.connect` that try these addresses, and look nothing up. One may also be an operator's name for a host. */
export function pinnedTo(addresses: string[]): { host: string; lookup?: LookupFunction; autoSelectFamily?: true } {
  if (addresses.length === 1) return { host: addresses[0] as string };
  const answers = addresses.map((address) => ({ address, family: isIP(address) }));
  return {
    host: "pinned.invalid",
    autoSelectFamily: true,
    lookup: (_name, _options, done) => process.nextTick(done, null, answers),
  };
}
