import { expect, test } from "vitest";
import { startPlane } from "#test/plane.ts";
import { spend } from "#test/runs.ts";

const plane = await startPlane();
const org = await plane.tenant("100");
const sly = await org.as("member", '=HYPERLINK("x"),é');
const [first, second] = [await org.running({ name: "first" }), await sly.running({ name: "second" })];
await plane.setClock("2027-05-01T23:59:59Z");
await spend(plane, first.payer, "1.5", "a");
await plane.setClock("2027-05-02T00:00:00Z");
await spend(plane, first.payer, "2", "@b");
await spend(plane, second.payer, "4", "a");
await spend(plane, (await (await plane.tenant("9")).running()).payer, "9", "a");

test("charges are listed newest first", async () => {
  expect((await org.list("usage")).map(({ credits }) => credits)).toEqual(["4", "2", "1.5"]);
  expect(await org.list(`usage?workspaceId=${second.id}`)).toMatchObject([
    { workspaceId: second.id, memberId: sly.memberId, model: "a", estimated: false },
  ]);
});

test.each([
  ["groupBy=day", "day", { "2027-05-01": "1.5", "2027-05-02": "6" }],
  ["groupBy=model", "model", { a: "5.5", "@b": "2" }],
  ["groupBy=workspace", "workspaceName", { first: "3.5", second: "4" }],
  ["groupBy=member&from=2027-05-02", "memberId", { [org.memberId]: "2", [sly.memberId]: "4" }],
  ["groupBy=workspace&top=1", "workspaceName", { second: "4" }],
  ["groupBy=model&top=1", "model", { a: "5.5" }],
  ["to=2027-05-01", "day", { "2027-05-01": "1.5" }],
])("totals with %s", async (query, field, totals) => {
  expect(Object.fromEntries((await org.list(`usage/report?${query}`)).map((row) => [row[field], row.credits]))).toEqual(
    totals,
  );
});

test("in CSV, users' text cannot be a formula", async () => {
  const { text, headers } = await org.call("GET", `${org.path}/usage/report.csv?groupBy=member,model&from=2027-05-02`);
  expect(headers.get("content-type")).toBe("text/csv; charset=utf-8");
  expect(text.split("\r\n")).toEqual([
    "model,memberId,memberName,requests,inputTokens,outputTokens,credits",
    `'@b,${org.memberId},owner,1,10,5,2`,
    `a,${sly.memberId},"'=HYPERLINK(""x""),é",1,10,5,4`,
    "",
  ]);
});

test.each(["groupBy=colour", "from=yesterday", "from=2027-02-30", "from=2027-05-03&to=2027-05-01"])(
  "%s is refused",
  async (query) => {
    expect((await org.call("GET", `${org.path}/usage/report?${query}`)).status).toBe(400);
  },
);

test("a budget cannot name another organization's workspace or member", async () => {
  const other = await plane.tenant();
  for (const scope of [{ workspaceId: first.id }, { memberId: sly.memberId }]) {
    expect(
      (
        await other.call("POST", `${other.path}/budgets`, {
          name: "b",
          limit: "1",
          period: "day",
          hard: true,
          ...scope,
        })
      ).status,
    ).toBe(404);
  }
});
