import type { ServerHttp2Stream } from "node:http2";
import { reasonHeader } from "@paddock/tunnel";
import type { Refusal } from "./refusal.ts";

export const isOpen = (stream: ServerHttp2Stream) => !stream.destroyed && !stream.closed;

/** Refuses a stream in words if it has not been accepted, and resets it if it has. */
export function refuse(stream: ServerHttp2Stream, { status, message }: Refusal): void {
  if (!isOpen(stream) || stream.headersSent) stream.destroy(new Error(message));
  else stream.respond({ ":status": status, [reasonHeader]: encodeURIComponent(message) }, { endStream: true });
}
