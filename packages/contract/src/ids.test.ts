import { expect, test } from "vitest";
import { isId, newId } from "./ids.ts";

test("ids are distinct, recognized, and sort in the order of their making", () => {
  const ids = Array.from({ length: 50_000 }, () => newId("ws"));
  expect([...new Set(ids)].sort().join()).toBe(ids.join());
  expect([isId("ws", ids[0]), isId("run", ids[0]), isId("ws", `${ids[0]}/..`)]).toEqual([true, false, false]);
});
