// Matches a request's path against a secret's limits, so that no server can read it as a path outside them.
import { matchesGlob } from "@paddock/contract";

/** Decodes what needs no escape, drops empty segments and applies dot segments. The result is what gets sent. */
export function normalizePath(path: string): string {
  const decoded = path.replace(/%(2[de]|3\d|4[1-9a-f]|5[\daf]|6[1-9a-f]|7[\dae])/gi, decodeURIComponent);
  const kept: string[] = [];
  for (const segment of decoded.split("/")) {
    if (segment === "..") kept.pop();
    else if (segment !== "." && segment !== "") kept.push(segment);
  }
  return `/${kept.join("/")}${kept.length > 0 && /\/\.{0,2}$/.test(decoded) ? "/" : ""}`;
}

/** Servers differ on escaped slashes, backslashes, `;` parameters and double escapes. With any of them, could it climb? */
function mayClimb(path: string): boolean {
  const decoded = path.replace(/%(25)*([\da-f]{2})/gi, (_whole, _nested, hex) =>
    String.fromCharCode(Number.parseInt(hex, 16)),
  );
  return /[/\\]\.\.(?![\w~-])|%([\da-f]{2}|u)|\p{Cc}(?<![\x80-\x9f])|[\xc0\xc1]/iu.test(decoded);
}

/** `path` must be normalized. A pattern covers itself and all below it, and `*` stands for part of one segment. */
export function isWithin(patterns: string[], path: string): boolean {
  const segments = path.split("/");
  const covers = (pattern: string) =>
    pattern
      .replace(/\/$/, "")
      .split("/")
      .every(
        (part, index) =>
          index < segments.length &&
          matchesGlob(part, segments[index] as string) &&
          !/%2f|%5c|\\/i.test(segments[index] as string),
      );
  return !mayClimb(path) && patterns.some(covers);
}
