import { once } from "node:events";
import type { Writable } from "node:stream";
import { CommandStream, dataOf, type StreamSettings } from "@paddock/sdk";
import { type Context, of } from "../context.ts";
import { exitCodes, Failure } from "../failures.ts";
import type { Workspace } from "./find.ts";
import { onSignals } from "./signals.ts";

export interface StreamedCommand extends Pick<StreamSettings, "onOutput"> {
  command: string[];
  cwd?: string | undefined;
  timeoutMs?: number | undefined;
  input?: AsyncIterable<Uint8Array> | undefined;
}

export const writeTo = (stream: Writable, data: Uint8Array) => (stream.write(data) ? undefined : once(stream, "drain"));

/** Runs a command with its input and output streamed. It does not outlive this process. */
export async function runStreamed(
  context: Context,
  workspace: Workspace,
  { input, onOutput, ...body }: StreamedCommand,
) {
  const [{ sessionId }, settings] = await Promise.all([
    dataOf(context.api.POST("/v1/workspaces/{workspaceId}/streams", { ...of(workspace), body })),
    context.attaching(),
  ]);
  const stream = new CommandStream({ ...settings, workspaceId: workspace.id, sessionId, onOutput });
  let interruptions = 0;
  const kill = () => stream.signal("SIGKILL");
  const stopListening = onSignals({
    SIGINT: () => stream.signal(interruptions++ === 0 ? "SIGINT" : "SIGKILL"),
    SIGTERM: kill,
    SIGHUP: kill,
    exit: kill,
  });

  // If the input fails, the command never sees it end, and so never takes a part for the whole.
  let fault: unknown;
  async function feed(): Promise<void> {
    for await (const chunk of input ?? []) if (!(await stream.write(chunk))) return;
    stream.end();
  }
  feed().catch((error) => {
    fault = error;
    kill();
  });

  const outcome = await stream.outcome.finally(stopListening);
  if (fault) throw fault;
  if (outcome.kind === "end") return outcome;
  if (outcome.kind === "detached") throw new Failure("Cancelled.", exitCodes.interrupted);
  throw new Failure(`The command was cut off. ${outcome.message}`);
}
