/** `*` stands for anything. Taking each part at its first place is enough, and cannot backtrack. */
export function matchesGlob(glob: string, text: string): boolean {
  const [first = "", ...parts] = glob.split("*");
  const last = parts.pop();
  if (last === undefined) return text === first;
  let position = text.startsWith(first) ? first.length : -1;
  for (const part of parts) {
    const found = position < 0 ? -1 : text.indexOf(part, position);
    position = found < 0 ? -1 : found + part.length;
  }
  return position >= 0 && text.length - last.length >= position && text.endsWith(last);
}
