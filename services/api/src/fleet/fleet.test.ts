import { fromNow } from "@paddock/db";
import { expect, test } from "vitest";
import { startPlane } from "#test/plane.ts";

const plane = await startPlane();

test("the operator counts every organization's workspaces, and those that are cut off or overdue", async () => {
  const org = await plane.tenant("12.5");
  const [ready, late] = [await org.running(), await org.running()];
  await org.workspace({ start: false });
  await plane.database.asSystem(async (tx) => {
    await tx
      .updateTable("runs")
      .set({ readyAt: fromNow(0) })
      .where("workspaceId", "=", ready.id)
      .execute();
    await tx
      .updateTable("runs")
      .set({ deadlineAt: fromNow(-1000), readyAt: null })
      .where("workspaceId", "=", late.id)
      .execute();
  });
  expect(await plane.operator.ok("GET", "/v1/operator/fleet")).toMatchObject({
    workspaces: { running: 1, starting: 1, stopped: 1, failed: 0 },
    disconnected: 1,
    overdue: 1,
    replicas: [],
  });
  const { items } = await plane.operator.ok("GET", "/v1/operator/orgs?search=ORG 1");
  expect(items).toMatchObject([{ id: org.id, members: 2, workspaces: 3, balance: "12.5", monthlyRefill: null }]);
});
