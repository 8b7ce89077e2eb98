/** Why a connection or a request goes no further. Its message is for the guest's user. */
export class Refusal extends Error {
  /** 403 and 429 are the rules' doing; 502 and 503 are failures. */
  readonly status: number;

  constructor(status: number, message: string) {
    super(message);
    this.status = status;
  }
}

export const asRefusal = (error: unknown) =>
  error instanceof Refusal
    ? error
    : Object.assign(new Refusal(503, "The gateway failed to carry this. Try again shortly."), { cause: error });
