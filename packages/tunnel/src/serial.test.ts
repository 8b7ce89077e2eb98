import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { PassThrough, Writable } from "node:stream";
import { buffer, text } from "node:stream/consumers";
import { expect, test } from "vitest";
import { encodeFrame, FrameError } from "./frames.ts";
import { SerialLine } from "./serial.ts";

function joined(stalledMs?) {
  const [up, down] = [new PassThrough(), new PassThrough()];
  const [guest, answered] = [new SerialLine(up), []];
  void new SerialLine(down, stalledMs).listen(up, (connection) => answered.push(connection));
  async function dial(first) {
    const [count, near] = [answered.length, guest.dial()];
    near.write(first);
    await expect.poll(() => answered.length).toBe(count + 1);
    return [near, answered[count]];
  }
  return { dial, listen: () => void guest.listen(down) };
}

test("bytes arrive whole and in order, and an end closes both sides", async () => {
  const { dial, listen } = joined();
  listen();
  const data = randomBytes(3_000_000);
  const [near, far] = await dial(data);
  const closed = [near, far].map((side) => once(side, "close"));
  near.resume().end();
  expect((await buffer(far)).equals(data)).toBe(true);
  await Promise.all(closed);
});

test("what an earlier connection left in flight, its end included, never reaches the next", async () => {
  const { dial, listen } = joined();
  const [, old] = await dial("first");
  old.write("stale");
  const [near, far] = await dial("second");
  expect([await text(old), String(far.read())]).toEqual(["first", "second"]);
  far.end("fresh");
  listen();
  expect(await text(near)).toBe("fresh");
});

test("a connection that nobody reads holds little, and is cut to let the next one through", async () => {
  const { dial, listen } = joined(50);
  listen();
  const [, stuck] = await dial(Buffer.alloc(3_000_000));
  const [, next] = await dial("next");
  expect([stuck.destroyed, String(next.read())]).toEqual([true, "next"]);
  expect(stuck.readableLength).toBeLessThan(200_000);
});

test("noise, a frame with no number, and dialling without reading are faults", async () => {
  const listen = (chunks) => new SerialLine(new Writable({ write() {} })).listen(chunks, (far) => far.write(reply));
  const reply = Buffer.alloc(1 << 20);
  const dials = [1, 2, 3, 4, 5, 6].map((number) => encodeFrame({ kind: "input", data: Buffer.of(0, 0, 0, number, 0) }));
  await expect(listen([Buffer.from("login: ")])).rejects.toThrow(FrameError);
  await expect(listen([encodeFrame({ kind: "input", data: Buffer.of(1) })])).rejects.toThrow("no number");
  await expect(listen(dials)).rejects.toThrow("does not read");
});
