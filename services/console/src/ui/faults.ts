// Decides beside which field a refusal belongs.

/** A mistake that is found before anything is sent. */
export class FieldError extends Error {
  constructor(field: string, problem: string) {
    super(`${field}: ${problem}`);
  }
}

/** Under this name go the faults that belong to no field. */
export const wholeForm = "";

const sentence = (text: string) =>
  text.replace(/^(?:that )?(must|is|needs|cannot|does|holds|has)\b/, "This $1").replace(/([^.])$/, "$1.");

/** The API words bad input as `path: problem; path: problem.`, where a path may go deeper than a field's name. */
export function placeFaults(message: string, fields: string[], fallback = wholeForm): Map<string, string> {
  const faults = new Map<string, string>();
  for (const part of message.split(/; (?=[\w.]+: )/)) {
    const [, path = "", problem = ""] = /^([\w.]+): (.*)$/s.exec(part) ?? [];
    const field = path && fields.find((name) => `${path}.`.startsWith(`${name}.`) || name.startsWith(`${path}.`));
    const [place, text] = field ? [field, sentence(problem)] : [path ? wholeForm : fallback, part];
    faults.set(place, faults.has(place) ? `${faults.get(place)} ${text}` : text);
  }
  return faults;
}
