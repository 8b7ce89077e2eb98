import { fileURLToPath } from "node:url";
import { bin, start } from "../support/commands.ts";
import { up } from "../support/installation.ts";

/** A router process with everything on: real keys, prices, a durable ledger, and two hard budgets over each call. */
export async function meteredRouter(workspaces) {
  const [providerUrl] = await start([process.execPath, fileURLToPath(new URL("provider.ts", import.meta.url))]).printed(
    /http\S+(?=\n)/,
  );
  const paddock = await up();
  const { api, org } = paddock;
  const model = {
    id: "m",
    inputUsdPerMTok: "1",
    outputUsdPerMTok: "10",
    contextTokens: 1_000_000,
    maxOutputTokens: 4096,
  };
  await api.ok("PUT", "/v1/providers/bench", {
    protocol: "openai",
    baseUrl: `${providerUrl}/v1`,
    apiKey: "sk-dummy-key",
    models: [model],
  });
  await api.ok("POST", `${org}/credits`, { amount: "1000000" });
  const budget = { name: "bench", limit: "1000000", hard: true };
  await api.ok("POST", `${org}/budgets`, { ...budget, period: "month" });
  const [keys, paths] = [[], []];
  while (keys.length < workspaces) {
    const workspace = await paddock.running();
    await api.ok("POST", `${org}/budgets`, { ...budget, period: "day", workspaceId: workspace.id });
    paths.push(workspace.path);
    keys.push(await workspace.sh("printf %s $PADDOCK_MODEL_KEY"));
  }

  // The limit on a key's rate is still counted, but is out of the load's reach.
  const env = { PADDOCK_KEY_REQUESTS_PER_MINUTE: "100000000" };
  const server = start([...bin.paddock, "serve", "router", "--port", "0", "--state-dir", paddock.stateDir], { env });
  const [url] = await server.printed(/http:[\d./:]+\d/);
  const charged = async () => (await api.ok("GET", `${org}/usage/report?groupBy=model`)).items[0].requests;
  return { url, pid: server.pid, keys, providerUrl, charged, stopFirst: () => api.ok("POST", `${paths[0]}/stop`) };
}
