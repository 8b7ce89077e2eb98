import type { AgentPackages } from "@paddock/agents";
import type { Database } from "@paddock/db";
import type { InternalHosts, NameService } from "@paddock/egress";
import type { Feed } from "@paddock/events";
import type { Vault } from "@paddock/vault";
import type { Wakeups } from "@paddock/workspaces";
import type { Logger } from "pino";

export interface GatewayDependencies extends NameService {
  database: Database;
  vault: Vault;
  feed: Feed;
  wakeups: Pick<Wakeups, "wake">;
  log: Logger;
  /** The address to listen on, if not loopback. */
  host?: string;
  /** Where this host's machines look for a gateway's socket. */
  tunnelFolder: string;
  /** Where machines on a network are listened for, if there are any. */
  guestAddress?: { host: string; port: number } | undefined;
  /** The URL of Debian's archive. Its security updates are beside it, with -security added. */
  debianMirror: string;
  agentPackages: Pick<AgentPackages, "file">;
  internalHosts: InternalHosts;
  /** How long a connection waits for a person. */
  approvalWaitMs: number;
}
