import { createHash } from "node:crypto";

export const seed = Number(process.env.SEED ?? 1);

/** Each name has its own series, so one actor's choices do not depend on how fast the others go. */
export function dice(name) {
  let count = 0;
  const below = (most) => createHash("sha256").update(`${seed} ${name} ${count++}`).digest().readUInt32BE() % most;
  return {
    below,
    pick: (items) => items[below(items.length)],
    shuffled: (items) => items.reduce((done, item) => done.toSpliced(below(done.length + 1), 0, item), []),
  };
}
