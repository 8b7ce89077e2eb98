import { StringDecoder } from "node:string_decoder";
import { limits } from "@paddock/contract";
import { createParser, type EventSourceMessage } from "eventsource-parser";
import { object, tryParse } from "./json.ts";
import { type Meter, tokensIn } from "./protocols/adapter.ts";

/**
 * Passes a provider's server-sent events through a meter, whole events at a time, so that an error of ours can
 * follow at any point. The last event is kept back until the call has been settled.
 */
export class EventStream {
  /** The last event and whatever followed it. */
  ending = "";
  readonly #meter: Meter;
  readonly #decoder = new StringDecoder();
  readonly #parser = createParser({
    maxBufferSize: limits.providerEventBytes,
    onEvent: (event) => this.#onEvent(event),
    onComment: (comment) => this.#emit(`: ${comment}\n\n`),
    onError: (error) => {
      if (error.type === "max-buffer-size-exceeded") throw error;
    },
  });
  #ready = "";

  constructor(meter: Meter) {
    this.#meter = meter;
  }

  /** Returns what can be sent on now. Throws if an event passes the size limit. */
  feed(chunk: Buffer): string {
    this.#parser.feed(this.#decoder.write(chunk));
    if (this.ending.length > limits.providerEventBytes) throw new Error("The stream went on after its last event");
    const ready = this.#ready;
    this.#ready = "";
    return ready;
  }

  #onEvent({ event, id, data }: EventSourceMessage): void {
    const parsed = data === "[DONE]" ? data : tryParse(data);
    if (parsed === undefined) this.#meter.outputTokensSeen += tokensIn(data.length);
    const verdict = this.#meter.readEvent(parsed === "[DONE]" ? parsed : object(parsed), event);
    if (verdict === "drop") return;
    const frame = `${event ? `event: ${event}\n` : ""}${id ? `id: ${id}\n` : ""}data: ${data.replaceAll("\n", "\ndata: ")}\n\n`;
    if (verdict === "last") this.ending += frame;
    else this.#emit(frame);
  }

  #emit(frame: string): void {
    if (this.ending) this.ending += frame;
    else this.#ready += frame;
  }
}
