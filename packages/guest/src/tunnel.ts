import { generateKeyPairSync, sign } from "node:crypto";
import { EventEmitter, once } from "node:events";
import type { ClientHttp2Session, IncomingHttpHeaders, ServerHttp2Stream } from "node:http2";
import { setTimeout as sleep } from "node:timers/promises";
import {
  type BootSettings,
  type Challenge,
  closeCodes,
  type Hello,
  openLink,
  pingEveryMs,
  protocolVersion,
  signedText,
} from "@paddock/tunnel";
import type { WebSocket } from "ws";
import { dialler } from "./transport.ts";

export type StreamHandler = (stream: ServerHttp2Stream, headers: IncomingHttpHeaders) => void;

const firstRetryMs = 20;
const slowestRetryMs = 500;
const refusedRetryMs = 5_000;

/** The guest's end of the tunnel. Its key is made here and never leaves this process. */
export class Tunnel {
  readonly #settings: BootSettings;
  readonly #onStream: StreamHandler;
  readonly #open: () => WebSocket;
  readonly #keys = generateKeyPairSync("ed25519");
  readonly #changes = new EventEmitter().setMaxListeners(0);
  #enrolled = false;
  #session: ClientHttp2Session | undefined;

  constructor(settings: BootSettings, onStream: StreamHandler) {
    this.#settings = settings;
    this.#onStream = onStream;
    this.#open = dialler(settings.transport);
  }

  /** The session for connections outward. Waits while the tunnel is being dialled again. */
  async session(waitMs: number): Promise<ClientHttp2Session> {
    const signal = AbortSignal.timeout(waitMs);
    while (!this.#session || this.#session.destroyed) await once(this.#changes, "open", { signal });
    return this.#session;
  }

  async keepOpen(): Promise<never> {
    for (let pauseMs = firstRetryMs; ; pauseMs = Math.min(pauseMs * 2, slowestRetryMs)) {
      const code = await this.#dial().catch(() => undefined);
      if (this.#session) pauseMs = firstRetryMs;
      this.#session = undefined;
      await sleep(code === closeCodes.refused ? refusedRetryMs : pauseMs);
    }
  }

  /** Resolves with the close code when the connection ends. */
  async #dial(): Promise<number> {
    const socket = this.#open();
    const silence = setTimeout(() => socket.terminate(), 3.5 * pingEveryMs);
    socket.on("error", () => {}).on("ping", () => silence.refresh());
    socket.once("message", (challenge) => {
      socket.send(JSON.stringify(this.#hello(JSON.parse(String(challenge)))));
      socket.once("message", () => {
        this.#enrolled = true;
        this.#session = openLink(socket, "guest", this.#onStream);
        this.#changes.emit("open");
      });
    });
    return new Promise<number>((resolve) => socket.on("close", resolve)).finally(() => clearTimeout(silence));
  }

  #hello({ nonce }: Challenge): Hello {
    const { runId, enrolmentToken } = this.#settings;
    return {
      version: protocolVersion,
      runId,
      publicKey: this.#keys.publicKey.export({ type: "spki", format: "der" }).toString("base64"),
      signature: sign(null, signedText(runId, nonce), this.#keys.privateKey).toString("base64"),
      enrolmentToken: this.#enrolled ? undefined : enrolmentToken,
    };
  }
}
