import type { Logger } from "pino";
import { createLog } from "./log.ts";
import { readSettings, type Settings } from "./settings.ts";
import { StateDir } from "./state-dir.ts";

/** What every command starts from. */
export interface Invocation {
  settings: Settings;
  state: StateDir;
  log: Logger;
  /** Whatever a command starts goes here, and is stopped in reverse order however the command ends. */
  started: AsyncDisposableStack;
  /** Resolves at the first Ctrl-C, SIGTERM or hang-up. */
  interrupted: Promise<void>;
}

export interface StateOptions {
  stateDir?: string;
}

export async function invoke(
  options: StateOptions,
  { create }: { create: boolean },
  work: (invocation: Invocation) => Promise<void>,
): Promise<void> {
  const settings = readSettings(process.env);
  const state = new StateDir(options.stateDir ?? settings.PADDOCK_STATE_DIR, { create });
  // Later signals change nothing: npm passes on a Ctrl-C that the terminal has delivered already.
  const interrupted = new Promise<void>((resolve) => {
    for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, () => resolve());
  });
  await using started = new AsyncDisposableStack();
  await work({ settings, state, log: createLog(settings.PADDOCK_LOG_LEVEL), started, interrupted });
}

export const keep = <T extends { stop(): Promise<void> }>(started: AsyncDisposableStack, service: T): T =>
  started.adopt(service, () => service.stop());
