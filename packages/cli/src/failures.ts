export const exitCodes = { failed: 1, usage: 2, setupFailed: 3, timedOut: 124, notRun: 125, interrupted: 130 };

/** A failure whose message says what to do next. */
export class Failure extends Error {
  readonly exitCode: number;

  constructor(message: string, exitCode = exitCodes.failed) {
    super(message);
    this.exitCode = exitCode;
  }
}

export const misuse = (message: string) => new Failure(message, exitCodes.usage);
