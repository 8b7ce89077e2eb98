import { type Destination, formatDestination, parseDestination } from "./destinations.ts";

/** The operator's exceptions to the address check: where `name:port` really is. */
export type InternalHosts = ReadonlyMap<string, Destination>;

/** Reads `git.test:22=127.0.0.1:2222,pkg.test:80=127.0.0.1:8081`. */
export function parseInternalHosts(text: string): InternalHosts {
  const entries = text.split(",").filter((entry) => entry.trim() !== "");
  return new Map(
    entries.map((entry) => {
      const [from, to, ...extra] = entry.split("=").map((side) => parseDestination(side.trim()));
      if (!from || !to || extra.length > 0)
        throw new Error(`"${entry.trim()}" is not of the form name:port=address:port`);
      return [formatDestination(from), to];
    }),
  );
}
