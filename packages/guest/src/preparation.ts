import { spawn } from "node:child_process";
import { once } from "node:events";
import type { Tunnel } from "./tunnel.ts";

const tunnelWithinMs = 3_600_000;

/** Runs the command that boot code left for when there is a way out. If it fails, the daemon's exit ends the machine. */
export async function prepare([file = "", ...args]: string[], tunnel: Tunnel): Promise<void> {
  await tunnel.session(tunnelWithinMs);
  const [code] = await once(spawn(file, args, { stdio: ["ignore", "inherit", "inherit"] }), "exit");
  if (code === 0) return;
  console.error(`Paddock: ${[file, ...args].join(" ")} failed`);
  process.exit(1);
}
