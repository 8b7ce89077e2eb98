import type { Context } from "../context.ts";
import { Failure } from "../failures.ts";
import type { Workspace } from "../sessions/find.ts";
import { runStreamed, type StreamedCommand } from "../sessions/streaming.ts";

/** Runs a script in the workspace. If it fails, what it said is the failure. */
export async function runQuietly(
  context: Context,
  workspace: Workspace,
  script: string,
  args: string[],
  { input, onOutput }: Pick<StreamedCommand, "input"> & { onOutput?(data: Uint8Array): Promise<unknown> | undefined },
): Promise<void> {
  let said = "";
  const { exitCode } = await runStreamed(context, workspace, {
    command: ["/bin/sh", "-c", `PATH=/usr/bin:/bin; ${script}`, "cp", ...args],
    input,
    onOutput(kind, data) {
      if (kind === "stdout") return onOutput?.(data);
      said = (said + Buffer.from(data)).slice(0, 2000);
    },
  });
  if (exitCode !== 0) throw new Failure(`The copy failed in ${workspace.name}. ${said.trim() || `(${exitCode})`}`);
}
