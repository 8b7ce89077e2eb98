import { expect, test } from "vitest";
import { forecast } from "./forecast.ts";

const now = Date.parse("2027-02-11T00:00:00Z");
const monthly = { period: "month", resetsAt: "2027-03-01T00:00:00Z", limit: "1000" };
const total = { period: "total", resetsAt: null, limit: "1000" };

test.each([
  [{ ...monthly, spent: "500" }, 0, "Runs out on Feb 21, 2027"],
  [{ ...monthly, spent: "100" }, 0, "Lasts until it resets"],
  [{ ...monthly, spent: "0" }, 0, "Nothing spent yet"],
  [{ ...monthly, spent: "1000" }, 0, "Used up"],
  [
    { period: "week", resetsAt: "2027-02-15T00:00:00Z", limit: "700", spent: "600" },
    0,
    "Runs out on Feb 11, 2027, 12:00 UTC",
  ],
  [{ ...total, spent: "700" }, 60, "Runs out on Mar 13, 2027"],
  [{ ...total, spent: "700" }, 0, "Nothing spent lately"],
  [{ ...total, spent: "0.000001" }, 0.000001, "Lasts for years"],
])("%o, with %d lately: %s", (budget, recently, words) => expect(forecast(budget, recently, now)).toBe(words));
