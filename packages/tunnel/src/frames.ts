// A frame is one byte for its kind, four for its length, then its data.
const kinds = ["stdout", "stderr", "end", "screen", "json", "input"] as const;
const headerBytes = 5;

const maxFrameBytes = 1 << 20;

export interface Frame {
  kind: (typeof kinds)[number];
  data: Buffer;
}

export function encodeFrame({ kind, data }: Frame): Buffer {
  const header = Buffer.alloc(headerBytes, kinds.indexOf(kind) + 1);
  header.writeUInt32BE(data.length, 1);
  return Buffer.concat([header, data]);
}

export const jsonFrame = (value: object) => encodeFrame({ kind: "json", data: Buffer.from(JSON.stringify(value)) });

export class FrameError extends Error {}

/** Yields whole frames. A frame cut off by the end of the input is dropped, to be asked for again. */
export async function* decodeFrames(chunks: AsyncIterable<Buffer> | Iterable<Buffer>): AsyncGenerator<Frame> {
  let pending: Buffer = Buffer.alloc(0);
  for await (const chunk of chunks) {
    pending = pending.length > 0 ? Buffer.concat([pending, chunk]) : chunk;
    while (pending.length >= headerBytes) {
      const kind = kinds[pending.readUInt8(0) - 1];
      const length = pending.readUInt32BE(1);
      if (!kind || length === 0 || length > maxFrameBytes) throw new FrameError("A frame has a bad kind or length");
      if (pending.length < headerBytes + length) break;
      yield { kind, data: pending.subarray(headerBytes, headerBytes + length) };
      pending = pending.subarray(headerBytes + length);
    }
  }
}
