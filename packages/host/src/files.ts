import { closeSync, fsyncSync, openSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";

export const isMissing = (error: unknown) => (error as NodeJS.ErrnoException).code === "ENOENT";

/** Reads a text file. Only absence gives undefined: any other failure must not be mistaken for it. */
export function readIfPresent(path: string): string | undefined {
  try {
    return readFileSync(path, "utf8");
  } catch (error) {
    if (isMissing(error)) return undefined;
    throw error;
  }
}

export function syncToDisk(path: string): void {
  const fd = openSync(path, "r");
  try {
    fsyncSync(fd);
  } finally {
    closeSync(fd);
  }
}

/** Replaces a file in one step, readable by its owner alone. With `durable`, it also survives a power cut. */
export function replaceFile(path: string, content: string, { durable = false } = {}): void {
  const draft = `${path}.${process.pid}.new`;
  writeFileSync(draft, content, { mode: 0o600, flush: durable });
  renameSync(draft, path);
  if (durable) syncToDisk(dirname(path));
}

const openFolders = new Map<string, number>();

/** Names a folder so that sockets in it fit the kernel's 107 bytes. The name is good while this process lives. */
export function socketFolder(folder: string): string {
  if (/^[\w/.-]{1,64}$/.test(folder)) return folder;
  const fd = openFolders.get(folder) ?? openSync(folder, "r");
  openFolders.set(folder, fd);
  return `/proc/${process.pid}/fd/${fd}`;
}

/** The end of a log file, for an error message. */
export function logTail(path: string, lines = 8): string {
  return (readIfPresent(path) ?? "").trimEnd().split("\n").slice(-lines).join("\n").slice(-2000);
}
