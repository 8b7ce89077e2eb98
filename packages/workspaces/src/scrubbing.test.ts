import { expect, test } from "vitest";
import { Scrubber } from "./scrubbing.ts";

const scrubber = new Scrubber(
  Object.entries({ TOKEN: "Hunter2Hunter2", PEM: "first line\r\nsécond line\n", DEBUG: "1", API: "api.example.com" }),
);

test("a value is hidden whole, a line at a time, and in base64, but a short one garbles nothing", () => {
  const text = `1 Hunter2Hunter2 ${btoa("Hunter2Hunter2!")} sécond line pdk_model_0a1b`;
  expect(scrubber.text(text)).toBe("1 [TOKEN] [TOKEN]Ih [PEM] [PADDOCK_MODEL_KEY]");
});

test("in a host it is hidden in lower case, unless the value is itself a host", () => {
  expect(["hunter2hunter2.evil.test", "api.example.com"].map((host) => scrubber.host(host))).toEqual([
    "[TOKEN].evil.test",
    "api.example.com",
  ]);
});
