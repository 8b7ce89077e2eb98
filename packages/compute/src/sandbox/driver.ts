import { existsSync, mkdirSync } from "node:fs";
import { readdir, rm } from "node:fs/promises";
import { join } from "node:path";
import { isId, type RunId, type WorkspaceId } from "@paddock/contract";
import {
  endProcess,
  isAlive,
  isFromEarlierBoot,
  lockFile,
  logTail,
  type ProcessRecord,
  readIfPresent,
  readRecord,
  replaceFile,
  startDetached,
  waitUntil,
} from "@paddock/host";
import type { BootSettings } from "@paddock/tunnel";
import { type Driver, DriverError } from "../driver.ts";
import { bootCommand, guestTunnelFolder } from "./boot.ts";
import { applyLimits, type Limit, ownMembership, planLimits, removeLimits } from "./cgroups.ts";
import { sandboxDisks } from "./disks.ts";

export interface SandboxSettings {
  stateDir: string;
  /** Where this host's gateways keep their sockets. */
  tunnelFolder: string;
  payload: string;
  bwrap: string;
  gocryptfs: string;
}

/** What a later worker needs in order to adopt or clear away a machine, besides its process. */
interface Notes {
  workspaceId: WorkspaceId;
  limits: Limit[];
  unenforced: string[];
}

const unmountMs = 10_000;

/** Machines are Linux namespaces on this host, and disks are gocryptfs folders in the state directory. */
export function sandboxDriver({ stateDir, ...settings }: SandboxSettings): Driver {
  const [disksFolder, machinesFolder] = [join(stateDir, "disks"), join(stateDir, "machines")];
  for (const folder of [disksFolder, machinesFolder]) mkdirSync(folder, { recursive: true, mode: 0o700 });
  const { folderOf: diskFolderOf, ...disks } = sandboxDisks(disksFolder, settings.gocryptfs);

  const fileOf = (runId: RunId, name: "" | "process.json" | "notes.json" | "log" | "etc") =>
    join(machinesFolder, runId, name);
  // Notes are not synced: after a power cut they may be empty, and then nothing that they name is left.
  const notesOf = (runId: RunId): Notes | undefined =>
    JSON.parse(readIfPresent(fileOf(runId, "notes.json")) || "null") ?? undefined;

  async function end(record: ProcessRecord, workspaceId: WorkspaceId | undefined): Promise<void> {
    // Repeated, because a machine that is still booting misses the signal.
    const ask = () => endProcess(record, { signal: "SIGTERM", group: true, timeoutMs: 100 });
    if (await waitUntil(ask, unmountMs)) return;
    await endProcess(record, { signal: "SIGKILL", group: true, timeoutMs: unmountMs });
    const release = workspaceId && (await lockFile(join(diskFolderOf(workspaceId), "lock"), unmountMs / 1000));
    if (!release) throw new Error("The machine was killed but has not let go of its disk");
    release();
  }

  return {
    name: "sandbox",
    isolation: "sandbox",
    ...disks,

    async startMachine({ runId, disk: { workspaceId, key, resources }, enrolmentToken }) {
      if (readRecord(fileOf(runId, "process.json"))) return { unenforced: notesOf(runId)?.unenforced ?? [] };
      const diskFolder = diskFolderOf(workspaceId);
      if (!existsSync(diskFolder)) throw new DriverError("Its disk is missing from the state directory.");

      mkdirSync(fileOf(runId, ""), { recursive: true, mode: 0o700 });
      const limits = notesOf(runId)?.limits ?? planLimits(ownMembership(), `paddock-${runId}`, resources);
      const notes: Notes = { workspaceId, limits, unenforced: ["disk"] };
      const saveNotes = () => replaceFile(fileOf(runId, "notes.json"), JSON.stringify(notes));
      saveNotes();

      const boot: BootSettings = { runId, enrolmentToken, transport: { socketFolder: guestTunnelFolder } };
      await startDetached(bootCommand({ ...settings, diskFolder, etcFolder: fileOf(runId, "etc"), resources }), {
        recordFile: fileOf(runId, "process.json"),
        logFile: fileOf(runId, "log"),
        input: `${key}\n${JSON.stringify(boot)}\n`,
        async beforeStart(pid) {
          notes.unenforced.push(...(await applyLimits(limits, pid)));
          saveNotes();
        },
      });
      return { unenforced: notes.unenforced };
    },

    async observeMachine(runId) {
      const record = readRecord(fileOf(runId, "process.json"));
      if (!record) return { state: "absent" };
      if (isAlive(record)) return { state: "running" };
      return { state: "exited", hostRestarted: isFromEarlierBoot(record), log: logTail(fileOf(runId, "log")) };
    },

    async destroyMachine(runId) {
      const record = readRecord(fileOf(runId, "process.json"));
      const notes = notesOf(runId);
      if (record) await end(record, notes?.workspaceId);
      await removeLimits(notes?.limits ?? []);
      await rm(fileOf(runId, ""), { recursive: true, force: true });
    },

    async listMachines() {
      return (await readdir(machinesFolder)).filter((name) => isId("run", name));
    },
  };
}
