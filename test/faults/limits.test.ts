// Every limit on what a client sends, tried at its value and far over it, against services with little memory.
import { readFileSync } from "node:fs";
import { limits } from "@paddock/contract";
import { guestLimits } from "@paddock/tunnel";
import { afterEach, expect, test } from "vitest";
import { countCases } from "./limits/counts.ts";
import { notForClients, triedElsewhere } from "./limits/elsewhere.ts";
import { MiB, pour, startLimitsRig, upload } from "./limits/rig.ts";
import { sizeCases } from "./limits/sizes.ts";

const all = { ...limits, ...guestLimits };
const rig = await startLimitsRig();
const [sizes, counts] = [sizeCases(rig), countCases(rig)];

/** The router holds whole bodies and answers, and the others never do. */
const mostMiB = { api: 400, router: 800, gateway: 300, worker: 300 };
afterEach(() => expect(rig.peaks().filter(([name, peak]) => !(peak < mostMiB[name]))).toEqual([]));

test("every limit has a case here, a test elsewhere or a reason", () => {
  const excused = Object.values(notForClients).flatMap((names) => names.trim().split(/\s+/));
  const tried = [sizes, counts, triedElsewhere].flatMap(Object.keys);
  expect([...tried, "routerBufferedBytesPerKey", ...excused].sort()).toEqual(Object.keys(all).sort());
  for (const [file, title] of Object.values(triedElsewhere)) expect(readFileSync(file, "utf8")).toContain(`"${title}`);
});

test.each(Object.keys(sizes))("%s is accepted, and more is refused", async (name) => {
  const { send, far, slack = 0, refusal } = sizes[name];
  const accepted = await send(all[name] - slack);
  expect(accepted.status, accepted.text).toBeLessThan(300);
  for (const size of [all[name] + slack + 1, far]) {
    const { status, text = "" } = await send(size);
    expect(refusal ? [refusal] : [400, 409, 413, 429, 431], `${size}`).toContain(status);
    expect(text.length, "a refusal does not repeat what was sent").toBeLessThan(2000);
  }
});

test("routerBufferedBytesPerKey is accepted, and more is refused", async () => {
  const bodyBytes = 16 * MiB;
  const fitting = limits.routerBufferedBytesPerKey / bodyBytes;
  async function begin() {
    const { call, reply } = upload(rig.router, "/v1/chat/completions");
    await pour(call, '{"model":"m","max_tokens":1,"messages":[]}', bodyBytes);
    return { call, reply };
  }
  async function statusesOf(count) {
    const uploads = await Promise.all(Array.from({ length: count }, begin));
    const statuses = [];
    for (const { call, reply } of uploads) statuses.push((await (call.end() && reply)).status);
    return statuses;
  }
  expect(await statusesOf(fitting)).toEqual(Array(fitting).fill(200));
  const statuses = await statusesOf(8 * fitting);
  expect(new Set(statuses)).toEqual(new Set([200, 429]));
});

test.each(Object.keys(counts))("%s is reached and not passed, however many race", async (name) => {
  const room = 3;
  const add = await counts[name](all[name] - room);
  const statuses = (await Promise.all(Array.from({ length: 30 }, add))).map(({ status }) => status);
  expect(statuses.filter((status) => status < 300)).toHaveLength(room);
  expect(statuses.filter((status) => status >= 300 && ![409, 429].includes(status))).toEqual([]);
});
