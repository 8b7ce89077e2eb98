import { randomInt } from "node:crypto";
import { readdirSync } from "node:fs";
import { join } from "node:path";

/** The socket of any one of this host's gateways. Throws if there is none. */
export function anyGatewayIn(folder: string): string {
  const names = readdirSync(folder);
  return join(folder, names[randomInt(names.length)] ?? "");
}
