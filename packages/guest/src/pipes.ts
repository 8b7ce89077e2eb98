import { spawn } from "node:child_process";
import { once } from "node:events";
import { constants, openSync } from "node:fs";

export interface Pipe {
  read: number;
  write: number;
}

// Three nested pipelines leave one process holding three pipes, as descriptors 3, 4 and 6, until its input ends.
const holder = `exec 5<&0; : | { exec 3<&0; : | { exec 4<&0; : | sh -c 'echo $$; read _' 6<&0 <&5; }; }`;

/**
 * Real pipes for a command's input and outputs. Node's own are sockets, on which `echo >/dev/stderr` and
 * `cat /dev/stdin` fail, and it has no pipe(2): so a shell makes them, and they are opened through /proc.
 */
export async function threePipes(): Promise<[Pipe, Pipe, Pipe]> {
  const shell = spawn("/bin/sh", ["-c", holder], { stdio: ["pipe", "pipe", "ignore"] });
  await once(shell, "spawn");
  try {
    const pid = await new Promise<number>((resolve, reject) => {
      shell.stdout.once("data", (line) => resolve(Number(line))).once("end", () => reject(new Error("No pipes")));
    });
    const open = (fd: number): Pipe => ({
      read: openSync(`/proc/${pid}/fd/${fd}`, constants.O_RDONLY),
      write: openSync(`/proc/${pid}/fd/${fd}`, constants.O_WRONLY),
    });
    return [open(3), open(4), open(6)];
  } finally {
    shell.stdin.destroy();
  }
}
