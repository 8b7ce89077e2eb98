import { execFileSync } from "node:child_process";
import { mkdtempSync, realpathSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

let parent = "";

/** A new folder, removed when this process's work is done. */
export function scratch() {
  parent ||= realpathSync(mkdtempSync(join(tmpdir(), "paddock-")));
  return mkdtempSync(join(parent, "t"));
}

export function removeScratch() {
  if (parent) execFileSync("sh", ["-c", 'chmod -R u+rwX "$1" 2>/dev/null; rm -rf "$1"', "sh", parent]);
  parent = "";
}
