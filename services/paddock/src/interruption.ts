import { once } from "node:events";

/**
 * Ctrl-C, SIGTERM or a hang-up. Until `trap` is called one ends the process at once, which is right while there is
 * nothing to clean up, as during a download. Afterwards further ones change nothing: npm passes on a Ctrl-C that the
 * terminal has delivered already.
 */
export class Interruption {
  readonly #controller = new AbortController();
  readonly signal = this.#controller.signal;

  trap(): void {
    for (const name of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(name, () => this.#controller.abort());
  }

  async wait(): Promise<void> {
    if (!this.signal.aborted) await once(this.signal, "abort");
  }
}
