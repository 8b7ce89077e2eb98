// Limits on how many there may be. Each case makes a given number, and gives the way to add one more.
import { once } from "node:events";
import { onTestFinished } from "vitest";
import { WebSocket } from "ws";
import { apiClient } from "#test/http.ts";

export function countCases({ api, admin, tenant, workspace, siteUrl }) {
  let serial = 0;

  /** Through the API itself. */
  async function repeated(count, add) {
    for (let left = count; left > 0; left -= 8) await Promise.all(Array.from({ length: Math.min(left, 8) }, add));
    return add;
  }

  /** One through the API, and the rest as copies of its row that differ in the named columns. */
  const copied = (table, columns, method, route, body) => async (count) => {
    const { id, org } = await tenant();
    const add = () => api.call(method, `${org}/${route.replace("*", `n${++serial}`)}`, body());
    await add();
    await admin`insert into ${admin(table)} select (jsonb_populate_record(original,
        (select jsonb_object_agg(name, md5(original::text || copy)) from unnest(${columns}::text[]) as name))).*
      from ${admin(table)} as original, generate_series(2, ${count}::int) as copy where org_id = ${id}`;
    return add;
  };
  const viewer = () => ({ name: "t", role: "viewer" });

  return {
    invitationsPerOrg: copied("invitations", ["id", "hash"], "POST", "invitations", () => ({ role: "viewer" })),
    tokensPerOrg: copied("tokens", ["id", "hash"], "POST", "tokens", viewer),
    budgetsPerOrg: copied("budgets", ["id"], "POST", "budgets", () => ({
      name: "b",
      limit: "1",
      period: "day",
      hard: true,
    })),
    templatesPerOrg: copied("templates", ["name"], "PUT", "templates/*", () => ({})),
    webhooksPerOrg: copied("webhooks", ["id"], "POST", "webhooks", () => ({ url: siteUrl })),
    async secretsPerOwner(count) {
      const { org } = await tenant();
      return repeated(count, () =>
        api.call("PUT", `${org}/secrets/S${++serial}`, { value: "value", hosts: ["a.test"] }),
      );
    },
    async webhookTestsPerMinute(count) {
      const { id } = await api.ok("POST", `${(await tenant()).org}/webhooks`, { url: siteUrl });
      return repeated(count, () => api.call("POST", `/v1/webhooks/${id}/test`));
    },
    async sharesPerWorkspace(count) {
      const { org, create } = await tenant();
      const { id, path } = await create({ start: false });
      await admin`update workspaces set shared_with = array(select md5(n::text) from generate_series(1, ${count}::int) n)
        where id = ${id}`;
      return async () =>
        api.call("PUT", `${path}/shares/${(await api.ok("POST", `${org}/tokens`, viewer())).memberId}`);
    },
    async sessionsAtOnce(count) {
      const busy = await (await tenant()).running();
      onTestFinished(busy.delete);
      return repeated(count, () => api.call("POST", `${busy.path}/streams`, { command: ["sleep", "600"] }));
    },
    async attachmentsPerWorkspace(count) {
      const { id } = await api.ok("POST", `${workspace.path}/sessions`, { command: ["sh", "-c", "echo; sleep 600"] });
      await workspace.sh("until pgrep -x sleep -P $(pgrep -d, -f '^sh -c echo'); do sleep 0.05; done");
      return repeated(count, async () => {
        const { path } = await api.ok("POST", `${workspace.path}/tickets`, { sessionId: id, readOnly: true });
        const socket = new WebSocket(api.url.replace("http", "ws") + path).on("error", () => {});
        onTestFinished(() => socket.terminate());
        return Promise.race([
          once(socket, "open").then(() => ({ status: 200 })),
          once(socket, "unexpected-response").then(([, { statusCode }]) => ({ status: statusCode })),
        ]);
      });
    },
    // A 401 is the answer while there is room.
    failedCallsPerMinute: (count) =>
      repeated(count, async () => {
        const { status } = await apiClient(api.url, "pdk_api_guess").call("GET", "/v1/me");
        return { status: status === 401 ? 200 : status };
      }),
  };
}
