import { constants, type Http2Stream } from "node:http2";
import type { Socket } from "node:net";

/** Joins a TCP connection to a tunnel stream. Each direction ends by itself; a failure on one side resets the other. */
export function splice(socket: Socket, stream: Http2Stream): void {
  socket.pipe(stream).pipe(socket);
  socket
    .on("error", () => {})
    .on("close", (failed) => {
      if (failed || !socket.readableEnded) stream.destroy(new Error("The connection was cut"));
    });
  stream
    .on("error", () => {})
    .on("close", () => {
      if (socket.destroyed) return;
      if (stream.rstCode !== constants.NGHTTP2_NO_ERROR || !stream.readableEnded) socket.resetAndDestroy();
      else socket.destroySoon();
    });
}
