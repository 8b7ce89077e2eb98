import { randomBytes } from "node:crypto";
import { statSync } from "node:fs";
import type { Scope } from "@paddock/contract";
import { readIfPresent, replaceFile } from "@paddock/host";
import { decrypt, encrypt } from "./cipher.ts";

/** Wraps data keys. It never leaves its keeper. */
export interface RootKey {
  /** Names the key in messages. */
  readonly description: string;
  wrap(dataKey: Buffer, scope: Scope): Promise<Buffer>;
  unwrap(wrapped: Buffer, scope: Scope): Promise<Buffer>;
}

/** Reads the root key from its file. `create` is for a new installation only: a lost key must never be replaced. */
export function keyFile(path: string, { create }: { create: boolean }): RootKey {
  if (create && readIfPresent(path) === undefined) {
    replaceFile(path, `${randomBytes(32).toString("base64")}\n`, { durable: true });
  }
  const text = readIfPresent(path)?.trim();
  if (text === undefined) {
    throw new Error(
      `The root key ${path} is missing, and this installation's secrets need it. Restore the file from a backup.`,
    );
  }
  if (statSync(path).mode & 0o077) throw new Error(`The root key is open to other users. Run: chmod 600 '${path}'`);
  if (!/^[A-Za-z0-9+/]{43}=$/.test(text))
    throw new Error(`The root key ${path} is damaged. Restore the file from a backup.`);
  const key = Buffer.from(text, "base64");
  return {
    description: path,
    wrap: async (dataKey, scope) => encrypt(key, dataKey, ["data-key", scope]),
    unwrap: async (wrapped, scope) => decrypt(key, wrapped, ["data-key", scope]),
  };
}
