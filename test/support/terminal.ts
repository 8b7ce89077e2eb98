// Runs a command on a real pseudo-terminal, and keeps what an emulator would show of it.
import pty from "@lydell/node-pty";
import xterm from "@xterm/headless";
import { expect, onTestFinished } from "vitest";

export function inTerminal([file, ...args], { env = {}, cols = 100, rows = 30 } = {}) {
  const child = pty.spawn(file, args, { name: "xterm-256color", cols, rows, env: { ...process.env, ...env } });
  const emulator = new xterm.Terminal({ cols, rows, scrollback: 10_000, allowProposedApi: true });
  let [raw, isRunning] = ["", true];
  emulator.onData((answer) => isRunning && child.write(answer));
  child.onData((data) => {
    raw += data;
    emulator.write(data);
  });
  const ended = new Promise((resolve) =>
    child.onExit(({ exitCode }) => {
      isRunning = false;
      emulator.write("", () => resolve(exitCode));
    }),
  );
  onTestFinished(() => void (isRunning && child.kill("SIGKILL")));

  function text() {
    const { active } = emulator.buffer;
    const lines = Array.from({ length: active.length }, (_, row) => active.getLine(row));
    return lines
      .map((line) => `${line.isWrapped ? "" : "\n"}${line.translateToString(true)}`)
      .join("")
      .trim();
  }
  return {
    pid: child.pid,
    emulator,
    ended,
    text,
    raw: () => raw,
    type: (keys) => child.write(keys),
    shows: (pattern, timeout = 30_000) => expect.poll(text, { timeout }).toMatch(pattern),
    async typesUntil(keys, pattern) {
      const shown = () => (pattern.test(text()) || child.write(keys) ? text() : "");
      await expect.poll(shown, { interval: 500, timeout: 60_000 }).toMatch(pattern);
    },
    resize(cols, rows) {
      emulator.resize(cols, rows);
      child.resize(cols, rows);
    },
  };
}
