import { Resolver } from "node:dns/promises";
import type { RecordType } from "@paddock/tunnel";

export interface NameService {
  /** Gives a name's addresses, or none. */
  resolve(name: string): Promise<string[]>;
  /** Gives a name's records of another type, in the form that Node does, or none. */
  records(name: string, type: RecordType): Promise<unknown[]>;
}

/** Asks name servers directly: getaddrinfo would read /etc/hosts and tie up Node's few threads. */
export function nameService(servers?: string[]): NameService {
  const resolver = new Resolver({ timeout: 2_500, tries: 2 });
  if (servers) resolver.setServers(servers);
  const orNone = <T>(answer: Promise<T[]>) => answer.catch(() => []);
  return {
    resolve: async (name) =>
      (await Promise.all([orNone(resolver.resolve4(name)), orNone(resolver.resolve6(name))])).flat(),
    records: (name, type) => orNone(resolver.resolve(name, type) as Promise<unknown[]>),
  };
}
