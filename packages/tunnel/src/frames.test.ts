import * as fc from "fast-check";
import { expect, test } from "vitest";
import { decodeFrames, encodeFrame, FrameError } from "./frames.ts";

const bytes = (options) => fc.uint8Array(options).map((array) => Buffer.from(array));
const frame = fc.record(
  { kind: fc.constantFrom("stdout", "stderr", "end"), data: bytes({ minLength: 1 }) },
  { noNullPrototype: true },
);

test("frames are the same however their bytes are cut up", () =>
  fc.assert(
    fc.asyncProperty(fc.array(frame), fc.integer({ min: 1, max: 20 }), async (frames, size) => {
      const all = Buffer.concat(frames.map(encodeFrame));
      const chunks = Array.from({ length: Math.ceil(all.length / size) }, (_, index) =>
        all.subarray(index * size, (index + 1) * size),
      );
      expect(await Array.fromAsync(decodeFrames(chunks))).toEqual(frames);
    }),
  ));

test("a guest's noise is refused as such, and a huge length is never waited for", async () => {
  await expect(Array.fromAsync(decodeFrames([Buffer.of(1, 255, 255, 255, 255)]))).rejects.toThrow(FrameError);
  const isRefusedOrRead = (chunks) =>
    Array.fromAsync(decodeFrames(chunks)).then(Array.isArray, (error) => error instanceof FrameError);
  await fc.assert(fc.asyncProperty(fc.array(bytes({ max: 4 })), isRefusedOrRead));
});
