import { createReadStream, existsSync, readdirSync, statSync } from "node:fs";
import { basename, resolve } from "node:path";
import type { Context } from "../context.ts";
import { Failure } from "../failures.ts";
import type { Workspace } from "../sessions/find.ts";
import { runQuietly } from "./remote.ts";

const place = `to=$1; if [ -d "$to" ]; then to=$to/$2; else case $to in */) mkdir -p -- "$to" && to=$to$2 || exit ;; esac; fi`;

// Written aside and moved into place, so a copy that is cut short leaves the old file.
const takeFile = `${place}; folder=$(dirname -- "$to"); [ -d "$folder" ] || { echo "There is no folder $folder." >&2; exit 1; }
  draft=$(mktemp -p "$folder" .paddock-XXXXXX) || exit
  cat >"$draft" && chmod "$3" "$draft" && mv -fT -- "$draft" "$to" || { rm -f "$draft"; exit 1; }`;

const takeFolder = `${place}; mkdir -p -- "$to" && exec tar -x --no-same-owner --no-overwrite-dir -C "$to"`;

export async function upload(context: Context, source: string, workspace: Workspace, target: string): Promise<void> {
  const stat = existsSync(source) && statSync(source);
  if (!stat) throw new Failure(`There is no file or folder ${source}.`);
  const name = /(^|\/)\.$/.test(source) ? "" : basename(resolve(source));
  if (!stat.isDirectory()) {
    const args = [target, name, (stat.mode & 0o777).toString(8)];
    return runQuietly(context, workspace, takeFile, args, { input: createReadStream(source) });
  }
  const { create } = await import("tar");
  const entries = readdirSync(source).map((entry) => `./${entry}`);
  const input = create({ cwd: source, strict: true, follow: false }, entries.length > 0 ? entries : ["."]);
  await runQuietly(context, workspace, takeFolder, [target, name], { input });
}
