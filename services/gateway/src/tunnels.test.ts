import { newId } from "@paddock/contract";
import { announce } from "@paddock/events";
import { closeCodes } from "@paddock/tunnel";
import { KeyUnavailable } from "@paddock/vault";
import { expect, onTestFinished, test, vi } from "vitest";
import { enrol } from "#test/enrol.ts";
import { startPlane } from "#test/plane.ts";
import { enrolmentTokenOf } from "../../../packages/workspaces/src/runs.ts";
import { listenOnNetwork } from "./network-listener.ts";
import { Tunnels } from "./tunnels.ts";

const plane = await startPlane();

test("a guest whose secrets cannot be opened loses its tunnel instead of keeping old rules, and no other does", async () => {
  const tunnels = new Tunnels(newId("rep"), plane.deps);
  const listener = await listenOnNetwork(plane.deps, { host: "127.0.0.1", port: 0 }, (socket) => tunnels.greet(socket));
  onTestFinished(() => listener.stop().then(() => tunnels.close()));
  const org = await plane.tenant();
  const workspaces = [await org.running(), await org.running(), await org.running()];
  await org.ok("PUT", `${workspaces[1].path}/secrets/T`, { value: "real-value", hosts: ["api.test"] });
  const runIds = workspaces.map(({ payer }) => payer.runId);
  const dial = (runId) => enrol(listener.url, runId, enrolmentTokenOf(plane.vault, runId));
  const guests = await Promise.all(runIds.map(dial));
  expect([...guests, await dial(runIds[0])].map(({ outcome }) => outcome)).toEqual([
    ...Array(3).fill("accepted"),
    closeCodes.refused,
  ]);

  vi.spyOn(plane.vault, "unseal").mockRejectedValue(new KeyUnavailable("KMS is down."));
  await plane.database.asSystem(async (tx) => {
    for (const runId of runIds) await announce(tx, "run", runId);
  });
  await expect.poll(() => runIds.map((runId) => tunnels.inwardTo(runId) !== undefined)).toEqual([true, false, true]);
});
