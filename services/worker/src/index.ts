/** Reconciles machines, sweeps, settles what routers left, and delivers alerts. Any number can run at once. */
import type { WorkspaceId } from "@paddock/contract";
import type { Service } from "@paddock/replicas";
import { consumeWakeups, Reconciler } from "@paddock/workspaces";
import { startChores } from "./chores.ts";
import type { WorkerDependencies } from "./dependencies.ts";

export { stopAllMachines } from "./stop-machines.ts";

export async function startWorker(deps: WorkerDependencies): Promise<Service> {
  const reconciler = new Reconciler(deps);
  // These timers die with the process, and the sweep then stands in for them.
  const reminders = new Map<WorkspaceId, NodeJS.Timeout>();

  const stopConsuming = consumeWakeups(deps.queue, deps.log, async (id) => {
    clearTimeout(reminders.get(id));
    reminders.delete(id);
    const againInMs = await reconciler.reconcile(id);
    if (againInMs !== undefined)
      reminders.set(
        id,
        setTimeout(() => reminders.delete(id) && deps.wakeups.wake(id), againInMs),
      );
  });
  const chores = startChores(deps);

  return {
    async stop() {
      await Promise.all([chores.stop(), stopConsuming()]);
      for (const timer of reminders.values()) clearTimeout(timer);
    },
  };
}
