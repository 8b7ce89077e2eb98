import { Resolver } from "node:dns/promises";
import { isIP } from "node:net";
import type { EgressMode } from "@paddock/contract";
import { egressPorts } from "@paddock/tunnel";
import { isPublicAddress } from "./addresses.ts";
import { type Destination, formatDestination } from "./destinations.ts";
import type { InternalHosts } from "./internal-hosts.ts";

/** Gives a name's addresses, or none. */
export type Resolve = (name: string) => Promise<string[]>;

export type Route =
  { verdict: "allowed"; addresses: string[]; port: number } | { verdict: "refused" | "unresolved"; reason: string };

/** Asks the host's name servers directly: getaddrinfo would read /etc/hosts and tie up Node's few threads. */
export function systemResolver(): Resolve {
  const resolver = new Resolver({ timeout: 2_500, tries: 2 });
  return async (name) => {
    const answers = await Promise.allSettled([resolver.resolve4(name), resolver.resolve6(name)]);
    return answers.flatMap((answer) => (answer.status === "fulfilled" ? answer.value : []));
  };
}

/** The address check alone. */
export async function routeToPublic({ host, port }: Destination, resolve: Resolve): Promise<Route> {
  const isLocalName = /(^|\.)localhost$/.test(host);
  const addresses = isIP(host) ? [host] : isLocalName ? ["127.0.0.1"] : await resolve(host);
  if (addresses.length === 0) return { verdict: "unresolved", reason: `${host} has no address.` };
  if (!addresses.every(isPublicAddress)) return { verdict: "refused", reason: `${host} is not a public address.` };
  return { verdict: "allowed", addresses, port };
}

export async function routeFromWorkspace(
  destination: Destination,
  mode: EgressMode,
  { internalHosts, resolve }: { internalHosts: InternalHosts; resolve: Resolve },
): Promise<Route> {
  const name = formatDestination(destination);
  if (mode === "none")
    return { verdict: "refused", reason: `${name} is refused: this workspace's egress mode is "none".` };
  if (!egressPorts.includes(destination.port)) {
    return { verdict: "refused", reason: `${name} is refused: only ports ${egressPorts.join(", ")} are open.` };
  }
  const internal = internalHosts.get(name);
  if (internal) return { verdict: "allowed", addresses: [internal.host], port: internal.port };
  const route = await routeToPublic(destination, resolve);
  return route.verdict === "refused"
    ? { ...route, reason: `${route.reason} The operator can allow it in PADDOCK_INTERNAL_HOSTS.` }
    : route;
}
