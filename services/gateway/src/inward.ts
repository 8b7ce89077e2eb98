import type { IncomingMessage, ServerResponse } from "node:http";
import { isId, type ReplicaId } from "@paddock/contract";
import { isServiceCall } from "@paddock/replicas";
import type { GatewayDependencies } from "./dependencies.ts";
import type { Tunnels } from "./tunnels.ts";

/** Passes `/runs/{runId}/…` from another service to that run's guest. Only the status and the body come back. */
export function inwardHandler(gatewayId: ReplicaId, tunnels: Tunnels, { vault }: GatewayDependencies) {
  async function forward(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const answer = (status: number) => void response.writeHead(status).end();
    if (request.url === "/healthz") return answer(200);
    const [, runId = "", path] = /^\/runs\/(\w+)(\/.*)$/.exec(request.url ?? "") ?? [];
    const credential = request.headers.authorization?.replace("Bearer ", "") ?? "";
    if (!isId("run", runId) || !(await isServiceCall(vault, `${gatewayId} ${runId}`, credential))) return answer(401);
    const session = tunnels.inwardTo(runId);
    if (!session || session.destroyed) return answer(503);

    const stream = session.request({ ":method": request.method, ":path": path }, { endStream: false });
    request.pipe(stream);
    stream.on("response", (headers) => {
      const status = Number(headers[":status"]);
      response.writeHead(status >= 200 && status < 600 ? status : 502).flushHeaders();
      stream.pipe(response);
    });
    stream
      .on("error", () => {})
      .on("close", () => {
        if (!response.headersSent) answer(503);
        else if (!response.writableEnded) response.destroy();
      });
    response.on("close", () => stream.destroy());
  }

  return (request: IncomingMessage, response: ServerResponse) =>
    void forward(request, response).catch(() => response.destroy());
}
