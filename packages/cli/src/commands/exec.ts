import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { ApiError, dataOf } from "@paddock/sdk";
import { define, durationMs, option } from "../command.ts";
import { type Context, of } from "../context.ts";
import { exitCodes } from "../failures.ts";
import { readBytes } from "../reading.ts";
import type { Workspace } from "../sessions/find.ts";
import { runStreamed, writeTo } from "../sessions/streaming.ts";

interface Request {
  command: string[];
  cwd: string | undefined;
  timeoutMs: number;
}

const collectedInputBytes = 4 << 20;
const inputWaitMs = 200;

/** For --json, and for a machine that cannot stream. Input that has not begun in a moment is taken for none. */
async function collect(context: Context, workspace: Workspace, request: Request, waitsForInput: boolean | undefined) {
  const { terminal } = context;
  const { io, json } = terminal;
  const begins = () => Promise.race([once(io.stdin, "readable"), sleep(inputWaitMs, false, { ref: false })]);
  const hasInput = waitsForInput ?? (!io.stdin.isTTY && Boolean(await begins()));
  const encoding = json ? ("utf8" as const) : ("base64" as const);
  const input = hasInput ? await readBytes(io.stdin, "Standard input", collectedInputBytes) : undefined;
  const body = { ...request, stdin: input?.toString(encoding), encoding };
  const result = await dataOf(context.api.POST("/v1/workspaces/{workspaceId}/exec", { ...of(workspace), body }));
  if (json) terminal.result(result);
  else for (const kind of ["stdout", "stderr"] as const) io[kind].write(Buffer.from(result[kind], encoding));
  if (result.truncated) terminal.note("The output was cut at its limit.");
  return result;
}

export const exec = define<{ cwd?: string; timeout: number; stdin?: boolean }>({
  usage: "exec <workspace> <command...>",
  summary: "Run a command in a workspace, as if through a pipe, and exit with its code",
  options: [
    option("--cwd <dir>", "where to run it (default: /home/agent)"),
    option("--timeout <time>", "when to kill it").argParser(durationMs).default(600_000, "10m"),
    option("-i, --stdin", "send standard input even if it is a terminal"),
    option("-n, --no-stdin", "leave standard input unread"),
  ],
  examples: [
    "exec demo -- ls -la",
    "exec demo --timeout 30m -- sh -c 'npm ci && npm test'",
    "exec demo -- tee notes.txt < notes.txt",
  ],
  hint: "Put -- before the command, so that its options are not taken for these.",
  failureCode: exitCodes.notRun,
  async run(context, [name = "", ...command], { cwd, timeout, stdin }) {
    const { terminal } = context;
    const { io } = terminal;
    const workspace = await context.workspace(name);
    const request = { command, cwd, timeoutMs: timeout };
    const streamed = () =>
      runStreamed(context, workspace, {
        ...request,
        input: (stdin ?? !io.stdin.isTTY) ? io.stdin : undefined,
        onOutput: (kind, data) => writeTo(io[kind], data),
      }).catch((error) => {
        if (error instanceof ApiError && error.code === "unsupported_feature") return undefined;
        throw error;
      });
    const { exitCode, timedOut } =
      (!terminal.json && (await streamed())) || (await collect(context, workspace, request, stdin));
    if (timedOut) terminal.note(`The command was killed after ${timeout / 1000} s. Allow more with --timeout.`);
    return timedOut ? exitCodes.timedOut : exitCode;
  },
});
