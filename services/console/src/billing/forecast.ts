import type { Schemas } from "@paddock/sdk";
import { dayMs, longDay } from "../format.ts";

type Budget = Pick<Schemas["Budget"], "limit" | "spent" | "period" | "resetsAt">;

/** How many days, today included, give the rate of a budget that has no period. */
export const recentDays = 7;

function periodStart(period: Budget["period"], resetsAt: string): number {
  const end = new Date(resetsAt);
  if (period === "month") return end.setUTCMonth(end.getUTCMonth() - 1);
  return Number(end) - (period === "week" ? 7 : 1) * dayMs;
}

/** When a budget will run out, at the rate of its period so far or else at that of the recent days. */
export function forecast({ limit, spent, period, resetsAt }: Budget, spentRecently: number, now = Date.now()): string {
  const left = Number(limit) - Number(spent);
  if (left <= 0) return "Used up";
  const since = resetsAt ? periodStart(period, resetsAt) : now - (now % dayMs) - (recentDays - 1) * dayMs;
  const rate = (resetsAt ? Number(spent) : spentRecently) / Math.max(1, now - since);
  if (rate === 0) return resetsAt ? "Nothing spent yet" : "Nothing spent lately";
  const end = now + left / rate;
  if (resetsAt && end >= Date.parse(resetsAt)) return "Lasts until it resets";
  if (end > now + 3650 * dayMs) return "Lasts for years";
  const time = end - now < dayMs ? `, ${new Date(end).toISOString().slice(11, 16)} UTC` : "";
  return `Runs out on ${longDay(end)}${time}`;
}
