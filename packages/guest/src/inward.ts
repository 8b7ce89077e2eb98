import type { ServerHttp2Stream } from "node:http2";
import { json } from "node:stream/consumers";
import { pipeline } from "node:stream/promises";
import type { EnvironmentRequest, FilesRequest, SessionRequest, ShutdownRequest } from "@paddock/tunnel";
import { fileVariables, placeFiles } from "./files.ts";
import type { Sessions } from "./sessions.ts";
import type { StreamHandler } from "./tunnel.ts";
import type { User } from "./user.ts";

/** Answers the control plane's requests. */
export function inwardHandler(user: User, sessions: Sessions): StreamHandler {
  /** Returns the status of a reply without a body, or nothing if it has replied. */
  async function route(stream: ServerHttp2Stream, method: string, url: URL): Promise<number | undefined> {
    const id = /^\/sessions\/(\w+)/.exec(url.pathname)?.[1] ?? "";
    // The stream stays open after its request is read, for the reply.
    const body = <T>() => json(stream.iterator({ destroyOnReturn: false })) as Promise<T>;

    switch (`${method} ${id ? url.pathname.replace(id, "{id}") : url.pathname}`) {
      case "PUT /environment":
        user.setVariables([...Object.entries(fileVariables), ...(await body<EnvironmentRequest>()).variables]);
        return 204;
      case "PUT /files":
        await placeFiles(user, await body<FilesRequest>());
        return 204;
      case "GET /sessions/{id}":
        return sessions.get(id) ? (sessions.get(id)?.output.hasEnded ? 204 : 202) : 404;
      case "PUT /sessions/{id}":
        return sessions.start(id, await body<SessionRequest>()) ? 204 : 429;
      case "GET /sessions/{id}/output": {
        const session = sessions.get(id);
        if (!session) return 404;
        stream.respond({ ":status": 200 });
        await pipeline(session.output.framesFrom(Number(url.searchParams.get("from"))), stream);
        return undefined;
      }
      case "DELETE /sessions/{id}":
        sessions.discard(id);
        return 204;
      case "POST /shutdown":
        await user.endProcesses((await body<ShutdownRequest>()).graceMs);
        return 204;
      default:
        return 404;
    }
  }

  return async (stream, headers) => {
    const url = new URL(headers[":path"] ?? "/", "http://guest");
    const status = await route(stream, headers[":method"] ?? "", url).catch(() => 500);
    if (status && !stream.destroyed && !stream.closed && !stream.headersSent)
      stream.respond({ ":status": status }, { endStream: true });
  };
}
