import { normalizeHost } from "@paddock/contract";

export interface Destination {
  /** A lower-case ASCII name without a final dot, or an address in its usual spelling. */
  host: string;
  port: number;
}

export function parseDestination(text: string): Destination | undefined {
  const [, name = "", digits] = /^(.+):(\d{1,5})$/.exec(text) ?? [];
  const host = normalizeHost(name);
  const port = Number(digits);
  return host && port >= 1 && port <= 65_535 ? { host, port } : undefined;
}

export const formatDestination = ({ host, port }: Destination) => `${host.includes(":") ? `[${host}]` : host}:${port}`;
