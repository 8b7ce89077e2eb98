/** The REST API. It records intent and never touches a machine; handlers get operations bound to the caller. */
import { createServer } from "node:http";
import { getRequestListener } from "@hono/node-server";
import { drain, type ListeningService, listen } from "@paddock/replicas";
import { createApp } from "./app.ts";
import { serveAttachments } from "./attach/server.ts";
import { Edge } from "./edge.ts";
import type { ApiDependencies } from "./operations.ts";

export { openApiDocument } from "./document.ts";

export async function startApi(deps: ApiDependencies, port: number): Promise<ListeningService> {
  const edge = new Edge(deps.edge, deps.publicUrl);
  const server = createServer(getRequestListener(createApp(deps, edge).fetch, { overrideGlobalObjects: false }));
  const url = await listen(server, port, deps.host);
  const attachments = serveAttachments(server, deps, edge);
  return { url, stop: () => Promise.all([drain(server, 2_000), attachments.stop()]).then(() => {}) };
}
