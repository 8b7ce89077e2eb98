import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { dataOf } from "@paddock/sdk";
import { define, durationMs, option } from "../command.ts";
import { of } from "../context.ts";
import { exitCodes, misuse } from "../failures.ts";
import { readBytes } from "../reading.ts";
import type { Terminal } from "../terminal.ts";

const stdinBytes = 4 << 20;

const inputWaitMs = 200;

/** Many callers leave a pipe open and never write to it, so input that has not begun in a moment is taken for none. */
async function hasInput({ io: { stdin } }: Terminal): Promise<boolean> {
  if (stdin.isTTY) return false;
  return Promise.race([once(stdin, "readable").then(Boolean, () => false), sleep(inputWaitMs, false, { ref: false })]);
}

export const exec = define<{ cwd?: string; timeout: number; stdin?: boolean }>({
  usage: "exec <workspace> <command...>",
  summary: "Run a command in a workspace, and exit with its code",
  options: [
    option("--cwd <dir>", "where to run it (default: /home/agent)"),
    option("--timeout <time>", "when to kill it, up to 1h").argParser(durationMs).default(600_000, "10m"),
    option("-i, --stdin", "wait for standard input, however long it takes to begin"),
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
    if (timeout > 3_600_000)
      throw misuse("--timeout can be at most 1h. For longer work, start it in the background with nohup.");
    const [workspace, sendsInput] = await Promise.all([context.workspace(name), stdin ?? hasInput(terminal)]);
    const encoding = terminal.json ? ("utf8" as const) : ("base64" as const);
    const input = sendsInput
      ? (await readBytes(terminal.io.stdin, "Standard input", stdinBytes)).toString(encoding)
      : undefined;
    const body = { command, cwd, timeoutMs: timeout, stdin: input, encoding };
    const result = await dataOf(context.api.POST("/v1/workspaces/{workspaceId}/exec", { ...of(workspace), body }));
    if (!sendsInput && terminal.io.stdin.readableLength > 0)
      terminal.note("Standard input began too late to be sent. Add --stdin to wait for it.");
    if (terminal.json) terminal.result(result);
    else {
      for (const kind of ["stdout", "stderr"] as const) terminal.io[kind].write(Buffer.from(result[kind], encoding));
      if (result.truncated)
        terminal.note("The output was cut at its limit. Send long output to a file in the workspace.");
      if (result.timedOut)
        terminal.note(`The command was killed after ${timeout / 1000} s. Allow more with --timeout.`);
    }
    return result.timedOut ? exitCodes.timedOut : result.exitCode;
  },
});
