// The services as processes with a small heap, a sandbox, a provider and one site.
import { once } from "node:events";
import { request } from "node:http";
import { afterAll } from "vitest";
import { readProc } from "#test/commands.ts";
import { freshDatabase, servers } from "#test/database.ts";
import { apiClient } from "#test/http.ts";
import { asOperator, serveAll } from "#test/installation.ts";
import { startProvider } from "#test/provider.ts";
import { world } from "#test/sites.ts";

export const MiB = 1 << 20;
const heapMiB = 256;

export async function startLimitsRig() {
  const store = await freshDatabase();
  const sites = await world();
  const site = await sites.http("a.test", (_, response) => response.end("answered"));
  site.maxHeaderSize = MiB;
  const env = {
    ...sites.env(),
    DATABASE_URL: store.url,
    REDIS_URL: servers.redisUrl,
    NODE_OPTIONS: `--max-old-space-size=${heapMiB}`,
    PADDOCK_WEBHOOK_ALLOW_PRIVATE: "true",
  };
  const paddock = await serveAll(env, ["router", "gateway", "worker"]);
  const provider = await startProvider({ record: false });
  afterAll(() => {
    provider.close();
    sites.close();
  });
  await paddock.api.ok("PUT", "/v1/providers/o", provider.settings("openai", { id: "m", inputUsdPerMTok: "0" }));
  const workspace = await paddock.running();
  const router = apiClient(paddock.routerUrl, await workspace.sh("printf %s $PADDOCK_MODEL_KEY"));

  return {
    ...paddock,
    admin: store.admin,
    siteUrl: `http://127.0.0.1:${site.address().port}`,
    provider,
    workspace,
    router,
    async tenant() {
      const { id } = await paddock.api.ok("POST", "/v1/orgs", { name: "tenant" });
      return { id, ...asOperator({ ...paddock, orgId: id }) };
    },
    /** The most memory that each service has ever had, in MiB. It is NaN for one that has died. */
    peaks: () =>
      ["api", "router", "gateway", "worker"].map((name) => {
        const status = readProc(paddock.named(name)[0].process.pid, "status");
        return [name, Math.round(/VmHWM:\s*(\d+)/.exec(status)?.[1] / 1024)];
      }),
  };
}

/** Writes `head` and then filler, up to a size, at the reader's pace and until it is gone. */
export async function pour(stream, head, bytes, filler = " ") {
  const chunk = Buffer.alloc(MiB, filler);
  const closed = new Promise((resolve) => stream.on("close", resolve));
  stream.write(head);
  for (let left = bytes - head.length; left > 0 && !stream.destroyed; left -= MiB) {
    if (!stream.write(chunk.subarray(0, left))) await Promise.race([once(stream, "drain").catch(() => {}), closed]);
  }
}

/** Begins a POST that does not say how long it is. */
export function upload({ url, token }, path) {
  const call = request(url + path, { method: "POST", headers: { authorization: `Bearer ${token}` } });
  const reply = once(call, "response").then(([{ statusCode }]) => ({ status: statusCode }));
  return { call: call.on("error", () => {}), reply: reply.finally(() => call.destroy()) };
}
