import { setImmediate as nextTurn } from "node:timers/promises";
import type { Logger } from "pino";
import { Interruption } from "./interruption.ts";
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
  interruption: Interruption;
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
  const interruption = new Interruption();
  await using started = new AsyncDisposableStack();
  try {
    await work({ settings, state, log: createLog(settings.PADDOCK_LOG_LEVEL), started, interruption });
  } catch (error) {
    // A Ctrl-C also reaches whatever program was being run, whose failure is then no news.
    await nextTurn();
    if (!interruption.signal.aborted) throw error;
    console.error("Stopped.");
  }
}

export const keep = <T extends { stop(): Promise<void> }>(started: AsyncDisposableStack, service: T): T =>
  started.adopt(service, () => service.stop());
