// Finds a secret value in what a server sends back, and shows something else in its place.
import { Transform } from "node:stream";

export interface Echo {
  real: string;
  shown: string;
}

/** The characters of base64 that depend on the value alone, for each way that it can be aligned. */
const base64Cores = (value: string) =>
  [0, 1, 2].map((offset) => {
    const bytes = Buffer.concat([Buffer.alloc(offset), Buffer.from(value)]);
    return bytes.toString("base64").slice(Math.ceil((offset * 4) / 3), Math.floor((bytes.length * 4) / 3));
  });

const hex = (character: string) => character.charCodeAt(0).toString(16).padStart(2, "0");
const inBothCases = (text: string, pattern: RegExp, prefix: string) =>
  [hex, (character: string) => hex(character).toUpperCase()].map((digits) =>
    text.replace(pattern, (character) => prefix + digits(character)),
  );

/** As JavaScript, PHP, Go, Gson and .NET write it. */
function inJson(value: string): string[] {
  const plain = JSON.stringify(value).slice(1, -1);
  return [
    plain,
    plain.replaceAll("/", "\\/"),
    ...[/[<>&]/g, /[<>&=']/g, /[<>&+'`]/g].flatMap((set) => inBothCases(plain, set, "\\u00")),
  ];
}

const inUrl = (value: string) =>
  [/[^\w.~!*'()-]/g, /[^\w.~-]/g, /[^\w.~/-]/g].flatMap((set) => inBothCases(value, set, "%"));

function inHtml(value: string): string[] {
  const plain = value
    .replaceAll("&", "&amp;")
    .replaceAll("<", "&lt;")
    .replaceAll(">", "&gt;")
    .replaceAll('"', "&quot;");
  return [plain, plain.replaceAll("'", "&#39;"), plain.replaceAll("'", "&#x27;")];
}

/**
 * The value, and the spellings that common encoders give it. With `inPieces`, also its longest runs of letters and
 * digits, which no escaping changes: so whatever an unknown encoder lets through is not the whole.
 */
export function echoesOf(value: string, shown: string, { inPieces = false } = {}): Echo[] {
  const cores = base64Cores(value).filter((core) => core.length >= 8);
  const runs =
    inPieces && /[^\w.-]/.test(value)
      ? (value.match(/[A-Za-z0-9]{10,}/g) ?? []).sort((a, b) => b.length - a.length).slice(0, 4)
      : [];
  return [...new Set([value, ...inJson(value), ...inUrl(value), ...inHtml(value), ...cores, ...runs])].map((real) => ({
    real,
    shown,
  }));
}

/** Replaces the echoes that begin before `before`, the earliest and then the longest first. `end` is how far it got. */
function replaceIn(bytes: Buffer, echoes: Echo[], before: number): { parts: Buffer[]; end: number } {
  const searches = echoes.map((echo) => ({
    ...echo,
    length: Buffer.byteLength(echo.real),
    at: bytes.indexOf(echo.real),
  }));
  const parts: Buffer[] = [];
  for (let from = 0; ; ) {
    for (const search of searches) if (search.at >= 0 && search.at < from) search.at = bytes.indexOf(search.real, from);
    const [next] = searches
      .filter(({ at }) => at >= 0 && at < before)
      .sort((a, b) => a.at - b.at || b.length - a.length);
    parts.push(bytes.subarray(from, Math.max(from, next?.at ?? before)));
    if (!next) return { parts, end: Math.max(from, before) };
    parts.push(Buffer.from(next.shown));
    from = next.at + next.length;
  }
}

export function hideEchoes(text: string, echoes: Echo[], encoding: "utf8" | "latin1" = "utf8"): string {
  const present = echoes.filter(({ real }) => text.includes(real));
  const bytes = Buffer.from(text, encoding);
  return Buffer.concat(replaceIn(bytes, present, bytes.length).parts).toString(encoding);
}

const isPrintable = (byte = 0) => byte >= 0x20 && byte <= 0x7e;

/**
 * The same for a stream, whose echoes must be printable ASCII. It keeps back the last printable bytes, whatever
 * they are, so an event that ends in a newline is not delayed, and a delay tells nothing of the value.
 */
export function echoFilter(echoes: Echo[]): Transform {
  const longest = Math.max(1, ...echoes.map(({ real }) => real.length));
  let kept: Buffer = Buffer.alloc(0);
  function pass(stream: Transform, bytes: Buffer, before: number): void {
    const { parts, end } = replaceIn(bytes, echoes, before);
    kept = bytes.subarray(end);
    const ready = parts.length === 1 ? (parts[0] as Buffer) : Buffer.concat(parts);
    if (ready.length > 0) stream.push(ready);
  }
  return new Transform({
    transform(chunk: Buffer, _encoding, done) {
      const bytes = kept.length > 0 ? Buffer.concat([kept, chunk]) : chunk;
      let before = bytes.length;
      while (bytes.length - before < longest - 1 && isPrintable(bytes[before - 1])) before--;
      pass(this, bytes, before);
      done();
    },
    flush(done) {
      pass(this, kept, kept.length);
      done();
    },
  });
}
