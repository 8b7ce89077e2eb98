import * as fc from "fast-check";
import { afterAll } from "vitest";
import { stopProcesses } from "./commands.ts";
import { removeScratch } from "./scratch.ts";

// Property tests are the same on every run. SEED tries others.
fc.configureGlobal({ seed: Number(process.env.SEED ?? 1) });

afterAll(async () => {
  await stopProcesses();
  await removeScratch();
});
