import { setTimeout as sleep } from "node:timers/promises";
import { ApiError, dataOf, type Schemas } from "@paddock/sdk";
import { type Context, of } from "./context.ts";
import { Failure } from "./failures.ts";

type Workspace = Schemas["Workspace"];

/** The server has deadlines of its own, but only while it has a worker. */
const giveUpMs = 15 * 60_000;

/** Watches a workspace until its status changes. Returns nothing if it is gone. */
async function leaves({ api, terminal }: Context, workspace: Workspace): Promise<Workspace | undefined> {
  const deadline = Date.now() + giveUpMs;
  let reason = workspace.statusReason;
  for (let pauseMs = 20; Date.now() < deadline; pauseMs = Math.min(pauseMs * 1.2, 1000)) {
    await sleep(pauseMs);
    const current = await dataOf(api.GET("/v1/workspaces/{workspaceId}", of(workspace))).catch((error) => {
      if (!(error instanceof ApiError && error.status === 404)) throw error;
    });
    if (!current || current.status !== workspace.status) return current ?? undefined;
    if (current.statusReason && current.statusReason !== reason) terminal.note(current.statusReason);
    reason = current.statusReason;
  }
  throw new Failure(`${workspace.name} is still ${workspace.status}. Ask the operator whether a worker is running.`);
}

/** Waits out a start or a stop, unless told not to, and prints how it ended. */
export async function settle(
  context: Context,
  accepted: Workspace,
  goal: "running" | "stopped",
  wait: boolean,
): Promise<void> {
  const { name } = accepted;
  const isUnderWay = wait && accepted.status === (goal === "running" ? "starting" : "stopping");
  if (isUnderWay) context.terminal.note(`${goal === "running" ? "Starting" : "Stopping"} ${name}…`);
  const workspace = isUnderWay ? await leaves(context, accepted) : accepted;
  if (!workspace) throw new Failure(`${name} was deleted meanwhile.`);
  if (isUnderWay && workspace.status !== goal) {
    throw new Failure(
      `${name} did not ${goal === "running" ? "start" : "stop"}. ${workspace.statusReason ?? `It is ${workspace.status}.`}`,
    );
  }
  context.terminal.result(workspace, `${name} is ${workspace.status} (${workspace.id}).`);
}

export async function untilGone(context: Context, workspace: Workspace): Promise<void> {
  await leaves(context, workspace);
}
