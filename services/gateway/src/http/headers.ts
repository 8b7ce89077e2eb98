import type { Header } from "@paddock/egress";

export const pairsOf = (raw: string[]): Header[] =>
  raw.flatMap((name, index) => (index % 2 ? [] : [[name, raw[index + 1] ?? ""]]));

export const without = (headers: Header[], pattern: RegExp) => headers.filter(([name]) => !pattern.test(name));

/** Node re-encodes a Content-Disposition that comes after the length. Only one length is kept. */
export const lengthLast = (headers: Header[]): Header[] => [
  ...without(headers, /^content-length$/i),
  ...headers.filter(([name]) => /^content-length$/i.test(name)).slice(0, 1),
];
