const codeOf = (error: unknown) => String((error as { code?: unknown } | undefined)?.code ?? "");

export const violates = (error: unknown, constraint: string) =>
  codeOf(error).startsWith("23") && (error as { constraint_name?: string }).constraint_name === constraint;

/** Whether Postgres could not be reached, went away or ran out of something, as opposed to refusing the query. */
export const isOutage = (error: unknown) =>
  /^(08|53|57P0|CONNECT|QUEUE_TIMEOUT|ECONN|EPIPE|ETIMEDOUT|EHOSTUNREACH|ENOTFOUND)/.test(codeOf(error)) ||
  (error as NodeJS.ErrnoException | undefined)?.syscall === "connect";

/** Finishes "The database …" for an outage. */
export const outageWords = (error: unknown) =>
  codeOf(error) === "53100" ? "cannot be written because its disk is full" : "cannot be reached";
