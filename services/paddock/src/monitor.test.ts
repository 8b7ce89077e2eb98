import { expect, test } from "vitest";
import { parseMonitorAddress } from "./monitor.ts";

test.each([
  ["9464", "127.0.0.1", 9464],
  ["0.0.0.0:0", "0.0.0.0", 0],
  ["[::1]:65535", "::1", 65535],
])("--metrics %s is read", (text, host, port) => expect(parseMonitorAddress(text)).toEqual({ host, port }));

test.each(["65536", "example.com:1", "1.2.3:4", ":9464", "10.0.0.5", ""])("--metrics %j is refused", (text) =>
  expect(() => parseMonitorAddress(text)).toThrow("It must be a port, such as 9464"),
);
