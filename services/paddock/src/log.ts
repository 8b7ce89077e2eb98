import { type Logger, pino } from "pino";

/** Only these fields of an error are logged: a library may hang a query's values, or a URL's password, on others. */
function describe(error: unknown, depth = 0): unknown {
  if (!(error instanceof Error)) return error === undefined ? undefined : String(error);
  const { message, code, stack, cause } = error as NodeJS.ErrnoException;
  return { message, code, stack, cause: depth < 3 ? describe(cause, depth + 1) : undefined };
}

function forPeople(line: string): string {
  const { level, time, msg, err, ...rest } = JSON.parse(line);
  const details = Object.keys(rest).length > 0 ? ` ${JSON.stringify(rest)}` : "";
  const cause = err ? `: ${level === "error" ? err.stack : err.message}` : "";
  return `${time.slice(11, 19)} ${level} ${msg}${details}${cause}\n`;
}

/** Writes to standard error: plain lines on a terminal, JSON anywhere else. */
export function createLog(level: string): Logger {
  const { stderr } = process;
  return pino(
    {
      level,
      base: null,
      timestamp: pino.stdTimeFunctions.isoTime,
      formatters: { level: (label) => ({ level: label }) },
      serializers: { err: describe },
    },
    { write: (line) => void stderr.write(stderr.isTTY ? forPeople(line) : line) },
  );
}
