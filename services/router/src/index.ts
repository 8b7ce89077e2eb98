/**
 * The model router. For each call it authenticates the workspace's key, holds credit for the worst case, relays
 * in the provider's own protocol, and settles. It uses node:http directly: there are few routes, and every
 * microsecond of a call is measured against a peer's.
 */
import { createServer } from "node:http";
import { newId } from "@paddock/contract";
import { drain, type ListeningService, listen, registerReplica } from "@paddock/replicas";
import { openContext, type RouterDependencies } from "./context.ts";
import { handleRequest } from "./routes.ts";

const drainMs = 5_000;

export async function startRouter(deps: RouterDependencies, port: number): Promise<ListeningService> {
  const context = await openContext(deps);
  const server = createServer((request, response) => void handleRequest(context, request, response));
  const url = await listen(server, port, deps.host);
  const registration = await registerReplica(deps.database.system, deps.log, {
    id: newId("rep"),
    service: "router",
    url,
  });
  return {
    url,
    async stop() {
      await registration.stop();
      const cutOff = setTimeout(() => context.keys.cutAll(), drainMs);
      await drain(server, drainMs + 500);
      clearTimeout(cutOff);
      // Calls whose clients have hung up are still being read.
      context.keys.cutAll();
      await context.close();
    },
  };
}
