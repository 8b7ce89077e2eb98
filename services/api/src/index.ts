/** The REST API. It records intent and never touches a machine; handlers get operations bound to the caller. */
import { getRequestListener } from "@hono/node-server";
import { briefDrain, DrainingServer, drain, type ListeningService, listen } from "@paddock/replicas";
import { createApp } from "./app.ts";
import { serveAttachments } from "./attach/server.ts";
import { Edge } from "./edge.ts";
import type { ApiDependencies } from "./operations.ts";

export { openApiDocument } from "./document.ts";

export async function startApi(deps: ApiDependencies, port: number): Promise<ListeningService> {
  const edge = new Edge(deps.edge, deps.publicUrl);
  const front = new DrainingServer(getRequestListener(createApp(deps, edge).fetch, { overrideGlobalObjects: false }));
  const url = await listen(front.server, port, deps.host);
  const attachments = serveAttachments(front, deps, edge);
  return {
    url,
    async stop() {
      await front.finish(deps.drain ?? briefDrain);
      await Promise.all([drain(front.server, 0), attachments.stop()]);
    },
  };
}
