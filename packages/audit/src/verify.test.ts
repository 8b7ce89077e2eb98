import { expect, test } from "vitest";
import { startPlane } from "#test/plane.ts";
import { publishCheckpoints } from "./index.ts";

const plane = await startPlane();
const { admin } = plane;

/** An organization whose log has eight entries, the last of them a checkpoint's. */
async function logged() {
  const org = await plane.tenant();
  const egress = { mode: "allowlist", deny: ["é.test"], allow: [] };
  await Promise.all(
    [1, 2, 3, 4, 5].map((maxWorkspaces) => org.ok("PATCH", `${org.path}/policy`, { maxWorkspaces, egress })),
  );
  const checkpoint = await org.ok("POST", `${org.path}/audit/checkpoints`);
  const verify = async (body = {}) =>
    (await org.ok("POST", `${org.path}/audit/verify`, body)).faults.map(({ sequence }) => sequence);
  const edit = (statement) => admin.unsafe(statement.replaceAll("OURS", `org_id = '${org.id}'`));
  return { org, checkpoint, verify, edit };
}

test.each([
  ...["action", "actor", "target", "address", "token_id"].map((column) => [
    `update audit_entries set ${column} = 'x' where OURS and sequence = 4`,
    [4],
  ]),
  [`update audit_entries set details = details || '{"maxWorkspaces": 9}' where OURS and sequence = 4`, [4]],
  ["update audit_entries set at = at - interval '1 ms' where OURS and sequence = 4", [4]],
  ["update audit_entries set hash = null where OURS and sequence = 4", [4]],
  ["delete from audit_entries where OURS and sequence in (4, 5)", [4]],
  ["delete from audit_entries where OURS and sequence = 1", [1]],
  ["delete from audit_entries where OURS and sequence > 6", [7]],
  [
    "update audit_entries set sequence = -sequence where OURS and sequence in (4, 5); update audit_entries set sequence = 9 + sequence where OURS and sequence < 0",
    [4, 5, 6],
  ],
])("%s is found", async (statement, sequences) => {
  const { verify, edit, checkpoint } = await logged();
  expect(await verify({ checkpoint })).toEqual([]);
  await edit(statement);
  expect(await verify()).toEqual(sequences);
});

test("a tail that was cut with care is found by a checkpoint, also once the log has grown again", async () => {
  const { org, verify, edit, checkpoint } = await logged();
  await edit(`delete from audit_entries where OURS and sequence = 8;
    update audit_heads set sequence = 7, hash = (select hash from audit_entries where OURS and sequence = 7) where OURS`);
  expect([await verify(), await verify({ checkpoint })]).toEqual([[], [8]]);
  await org.ok("PATCH", `${org.path}/policy`, {});
  expect([await verify(), await verify({ checkpoint })]).toEqual([[], [8]]);
  await expect(verify({ checkpoint: { ...checkpoint, sequence: 7 } })).rejects.toThrow("has been changed");
  await expect(verify({ checkpoint: (await logged()).checkpoint })).rejects.toThrow("for this log");
});

test("entries from before the chain are covered by the first that follows them", async () => {
  const { org, verify, edit } = await logged();
  await edit(
    "update audit_entries set hash = null, token_id = null, address = null where OURS; update audit_heads set hash = null where OURS",
  );
  await org.ok("PATCH", `${org.path}/policy`, {});
  expect(await org.ok("POST", `${org.path}/audit/verify`, {})).toMatchObject({
    intact: true,
    entries: 9,
    unchained: 8,
  });
  await edit("update audit_entries set actor = 'x' where OURS and sequence = 2");
  expect(await verify()).toEqual([9]);
});

test("a checkpoint is published once a day, and the log can be filtered", async () => {
  const { org, verify } = await logged();
  for (const _ of [1, 2]) await publishCheckpoints(plane.database);
  const events = await org.list("events");
  expect([events.map(({ type }) => type), await verify({ checkpoint: events[0].data })]).toEqual([
    ["audit.checkpoint"],
    [],
  ]);
  const today = events[0].timestamp.slice(0, 10);
  const queries = [
    "action=policy.*",
    `actor=${org.memberId}`,
    `target=${org.id}&from=${today}&to=${today}`,
    "to=2020-01-01",
  ];
  expect(await Promise.all(queries.map(async (query) => (await org.list(`audit?${query}`)).length))).toEqual([
    5, 6, 7, 0,
  ]);
});
