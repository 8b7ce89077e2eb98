import { createSecureContext, type SecureContext } from "node:tls";
import { matchesHost } from "@paddock/contract";
import { type BrokeredSecret, certifyHost } from "@paddock/egress";
import { openAuthority, type Scrubber, scrubberOf, type TunnelTerms } from "@paddock/workspaces";
import { LRUCache } from "lru-cache";
import type { GatewayDependencies } from "./dependencies.ts";

/** What a gateway knows of one guest. What is costly to get is got on first use. */
export class Guest {
  terms: TunnelTerms;
  readonly deps: GatewayDependencies;
  #scrubber: Scrubber | undefined;
  readonly #certificates = new LRUCache<string, SecureContext>({
    max: 64,
    ttl: 86_400_000,
    fetchMethod: async (host) => {
      const authority = await openAuthority(this.deps.database.system, this.deps.vault, this.terms.workspace);
      return createSecureContext(await certifyHost(authority, host));
    },
    ignoreFetchAbort: true,
  });

  constructor(terms: TunnelTerms, deps: GatewayDependencies) {
    this.terms = terms;
    this.deps = deps;
  }

  secretsFor(host: string): BrokeredSecret[] {
    return this.terms.secrets.filter(({ hosts }) => hosts.some((pattern) => matchesHost(pattern, host)));
  }

  certificateFor(host: string): Promise<SecureContext> {
    return this.#certificates.forceFetch(host);
  }

  /** The variables of a run never change, and they are the only secrets that the guest knows. */
  async scrubber(): Promise<Scrubber> {
    this.#scrubber ??= await scrubberOf(this.deps.database.system, this.deps.vault, this.terms.workspace);
    return this.#scrubber;
  }
}
