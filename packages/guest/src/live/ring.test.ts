import * as fc from "fast-check";
import { expect, test } from "vitest";
import { Ring } from "./ring.ts";

test("every byte that is kept is read back at its number, with its kind", () =>
  fc.assert(
    fc.property(
      fc.array(fc.tuple(fc.constantFrom("stdout", "stderr"), fc.uint8Array({ maxLength: 40 }))),
      fc.integer({ min: 1, max: 30 }),
      (writes, most) => {
        const ring = new Ring(16);
        for (const [kind, bytes] of writes) ring.append(kind, Buffer.from(bytes));
        const all = writes.flatMap(([kind, bytes]) => [...bytes].map((byte) => [kind, byte]));
        const read = [];
        while (ring.start + read.length < ring.end) {
          const { kind, data } = ring.read(ring.start + read.length, most);
          read.push(...[...data].map((byte) => [kind, byte]));
        }
        expect([ring.end, read]).toEqual([all.length, all.slice(-16)]);
        expect([...ring.tail(most)]).toEqual(all.slice(-Math.min(most, 16)).map(([, byte]) => byte));
      },
    ),
  ));
