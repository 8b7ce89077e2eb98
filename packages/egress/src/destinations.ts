import { isIP } from "node:net";
import { domainToASCII } from "node:url";

export interface Destination {
  /** A lower-case ASCII name without a final dot, or an address in its usual spelling. */
  host: string;
  port: number;
}

/** Gives every spelling of one host the same form, so `0x7f.1` is 127.0.0.1. Returns nothing for what is no host. */
export function normalizeHost(text: string): string | undefined {
  if (text.length > 1024 || /[\s/\\?#@%\p{Cc}]/u.test(text)) return undefined;
  const host = domainToASCII(isIP(text) === 6 ? `[${text}]` : text).replace(/\.$/, "");
  if (host.startsWith("[")) return host.slice(1, -1);
  return host.length <= 253 && host.split(".").every((label) => /^[a-z0-9_-]{1,63}$/.test(label)) ? host : undefined;
}

export function parseDestination(text: string): Destination | undefined {
  const [, name = "", digits] = /^(.+):(\d{1,5})$/.exec(text) ?? [];
  const host = normalizeHost(name);
  const port = Number(digits);
  return host && port >= 1 && port <= 65_535 ? { host, port } : undefined;
}

export const formatDestination = ({ host, port }: Destination) => `${host.includes(":") ? `[${host}]` : host}:${port}`;
