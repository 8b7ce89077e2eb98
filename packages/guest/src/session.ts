import { once } from "node:events";
import { closeSync } from "node:fs";
import { Socket } from "node:net";
import { constants } from "node:os";
import { setImmediate as nextTurn, setTimeout as sleep } from "node:timers/promises";
import type { SessionRequest } from "@paddock/tunnel";
import { Output } from "./output.ts";
import { threePipes } from "./pipes.ts";
import type { User } from "./user.ts";

/** How long output is awaited after the command's exit, when something it left running keeps the pipes open. */
const lingerMs = 100;

/** One command. It runs to its end or its timeout whether or not anybody is reading. */
export class Session {
  readonly output: Output;
  /** Resolves when the command has ended and its output is complete. */
  readonly finished: Promise<void>;
  readonly #killing = new AbortController();

  constructor(user: User, request: SessionRequest) {
    this.output = new Output(request.outputLimitBytes, request);
    this.finished = this.#run(user, request).catch((error: NodeJS.ErrnoException) => {
      this.output.append("stderr", Buffer.from(`The command could not be started: ${error.code ?? error.message}\n`));
      this.output.end({ exitCode: 126, timedOut: false });
    });
  }

  /** Kills the command and its process group, unless it has ended: what it left in the background then stays. */
  kill(): void {
    this.#killing.abort();
  }

  async #run(user: User, { command, cwd, stdinBase64, timeoutMs }: SessionRequest): Promise<void> {
    const [stdin, stdout, stderr] = await threePipes();
    const input = new Socket({ fd: stdin.write, readable: false, writable: true }).on("error", () => {});
    input.end(Buffer.from(stdinBase64, "base64"), () => input.destroy());
    const drained = Promise.all([this.#collect("stdout", stdout.read), this.#collect("stderr", stderr.read)]);

    const ends = [stdin.read, stdout.write, stderr.write];
    let child: ReturnType<User["spawn"]>;
    try {
      this.#killing.signal.throwIfAborted();
      child = user.spawn(command, cwd, ends);
    } finally {
      for (const fd of ends) closeSync(fd);
    }

    let timedOut = false;
    const timer = setTimeout(() => {
      timedOut = true;
      this.kill();
    }, timeoutMs);
    this.#killing.signal.onabort = () => {
      if (child.pid && child.exitCode === null && child.signalCode === null) process.kill(-child.pid, "SIGKILL");
    };
    const [code, signal] = (await once(child, "exit").finally(() => clearTimeout(timer))) as [
      number | null,
      NodeJS.Signals,
    ];
    // The extra turn reads whatever reached the pipes while this process was not running.
    await Promise.race([drained, sleep(lingerMs).then(() => nextTurn())]);
    this.output.end({ exitCode: code ?? 128 + constants.signals[signal], timedOut });
  }

  /** Reads on after the session's end, so that a background process is never blocked or sent SIGPIPE. */
  #collect(kind: "stdout" | "stderr", fd: number): Promise<unknown> {
    const socket = new Socket({ fd, readable: true, writable: false });
    socket.on("data", (chunk: Buffer) => this.output.append(kind, chunk)).on("error", () => {});
    return new Promise((resolve) => socket.on("close", resolve));
  }
}
