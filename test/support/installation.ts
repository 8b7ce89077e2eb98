// A whole Paddock, run through its real commands.
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { bin, runOk, start } from "./commands.ts";
import { apiClient } from "./http.ts";
import { scratch } from "./scratch.ts";

let serial = 0;

/** What a test can do with a running installation, as its operator. */
export function asOperator({ apiUrl, token, orgId }) {
  const api = apiClient(apiUrl, token);
  const org = `/v1/orgs/${orgId}`;

  function handle({ id, name }) {
    const path = `/v1/workspaces/${id}`;
    async function reaches(wanted) {
      for (const deadline = Date.now() + 240_000; ; await sleep(20)) {
        const { status, body } = await api.call("GET", path);
        if ((status === 404 ? "gone" : body.status) === wanted) return body;
        if (body.status === "failed" || Date.now() > deadline)
          throw new Error(`Not ${wanted}: ${JSON.stringify(body)}`);
      }
    }
    const exec = (command, rest = {}) => api.ok("POST", `${path}/exec`, { command, ...rest });
    return {
      id,
      name,
      path,
      reaches,
      exec,
      /** A script's output; it must succeed. */
      async sh(script, rest?) {
        const result = await exec(["sh", "-ec", script], rest);
        if (result.exitCode !== 0) throw new Error(`${script}: ${JSON.stringify(result)}`);
        return result.stdout;
      },
      start: () => api.ok("POST", `${path}/start`).then(() => reaches("running")),
      stop: () => api.ok("POST", `${path}/stop`).then(() => reaches("stopped")),
      delete: () => api.ok("DELETE", path).then(() => reaches("gone")),
    };
  }

  const create = async (body = {}) =>
    handle(await api.ok("POST", `${org}/workspaces`, { name: `w${++serial}`, ...body }));
  return {
    api,
    org,
    handle,
    create,
    cliEnv: { PADDOCK_URL: apiUrl, PADDOCK_TOKEN: token },
    balance: () => api.ok("GET", `${org}/balance`),
    async running(body?) {
      const workspace = await create(body);
      await workspace.reaches("running");
      return workspace;
    },
  };
}

export async function up({ stateDir = join(scratch(), "state"), args = [], env = {}, paddock = bin.paddock } = {}) {
  const process = start([...paddock, "up", "--json", "--port", "0", "--state-dir", stateDir, ...args], { env });
  const ready = JSON.parse((await process.printed(/.*\n/))[0]);
  return { ...ready, ...asOperator(ready), stateDir, process };
}

/** Separate processes over a database and a Redis that are given in `env`. */
export async function serveAll(env, names = ["router", "gateway", "gateway", "worker"]) {
  const stateDir = join(scratch(), "state");
  const command = (...args) => [...bin.paddock, ...args, "--state-dir", stateDir];
  await runOk(command("migrate"), { env });
  async function serve(name, settings = {}) {
    const process = start(command("serve", name, "--port", "0", "--json"), { env: { ...env, ...settings } });
    return { ...JSON.parse((await process.printed(/.*\n/))[0]), process };
  }
  const services = await Promise.all(["api", ...names].map((name) => serve(name)));
  const named = (name) => services.filter(({ service }) => service === name);
  const ready = {
    ...JSON.parse(await runOk(command("token", "--json"), { env })),
    apiUrl: services[0].url,
    routerUrl: named("router")[0].url,
  };
  return { ...ready, ...asOperator(ready), stateDir, named, serve, command };
}
