import { mkdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join } from "node:path";
import { Failure } from "./failures.ts";

export interface Login {
  url: string;
  token: string;
  orgId?: string | undefined;
}

export const loginFile = (env: NodeJS.ProcessEnv) =>
  join(env.XDG_CONFIG_HOME || join(env.HOME || homedir(), ".config"), "paddock", "login.json");

export function readLogin(env: NodeJS.ProcessEnv): Login | undefined {
  try {
    const login = JSON.parse(readFileSync(loginFile(env), "utf8").trim());
    if (typeof login.url === "string" && typeof login.token === "string") return login;
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === "ENOENT") return undefined;
  }
  throw new Failure(`${loginFile(env)} cannot be read as a login. Replace it with: agent cloud login`);
}

export function saveLogin(env: NodeJS.ProcessEnv, login: Login): void {
  const file = loginFile(env);
  const draft = `${file}.${process.pid}.new`;
  mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
  writeFileSync(draft, `${JSON.stringify(login, null, 2)}\n`, { mode: 0o600 });
  renameSync(draft, file);
}
