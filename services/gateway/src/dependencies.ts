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
  /** Where this host's machines look for a gateway's socket. */
  tunnelFolder: string;
  agentPackages: Pick<AgentPackages, "file">;
  internalHosts: InternalHosts;
  /** How long a connection waits for a person. */
  approvalWaitMs: number;
}
