import { statSync } from "node:fs";
import { dirname, join, posix } from "node:path";
import type { Context } from "../context.ts";
import { Failure } from "../failures.ts";
import type { Workspace } from "../sessions/find.ts";
import { runQuietly } from "./remote.ts";
import { unpackAs } from "./unpack.ts";

// 1 from tar means only that a file changed while it was read.
const give = `from=$(realpath -e -- "$1" 2>/dev/null) || { echo "There is no file or folder $1." >&2; exit 1; }
  tar -c --format=posix --hard-dereference --no-unquote -C "$(dirname "$from")" -- "./$(basename "$from")"; [ $? -le 1 ]`;

const isFolder = (path: string) => statSync(path, { throwIfNoEntry: false })?.isDirectory() ?? false;

/** The name of the copy comes from what the user typed, never from the workspace. */
export async function download(context: Context, workspace: Workspace, source: string, target: string): Promise<void> {
  const name = posix.basename(source);
  const goesInside = isFolder(target) && ![".", "..", ""].includes(name);
  const root = goesInside ? join(target, name) : target;
  const folder = /[/\\]$/.test(target) ? target : dirname(root);
  if (!isFolder(folder)) throw new Failure(`There is no folder ${folder}.`);
  const unpacking = await unpackAs(root, { mayBeLink: !goesInside }, (text) => context.terminal.note(text));
  try {
    await runQuietly(context, workspace, give, [source], { onOutput: unpacking.write });
    unpacking.finish();
  } finally {
    unpacking.discard();
  }
}
