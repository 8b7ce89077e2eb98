// The pages that a browser needs: what it is signed in to, an invitation, and the approval of a CLI.
import { Label, type Org, parseInput } from "@paddock/contract";
import { type Context, Hono } from "hono";
import { html } from "hono/html";
import { type ApiEnv, browserActor } from "../authenticate.ts";
import { readBody } from "../body.ts";
import { type ApiDependencies, type Operations, operationsFor } from "../operations.ts";
import { visitorOperations } from "../sign-in/visitors.ts";
import { page } from "./layout.ts";

const shown = { limit: 20 };

async function orgSection(ops: Operations, { id, name }: Org) {
  const { balance, held } = await ops.billing.balance(id);
  const { items, nextCursor } = await ops.workspaces.list(id, shown);
  const rows = items.map(
    (workspace) =>
      html`<tr><td>${workspace.name}<td>${workspace.status}<td>${workspace.isolation}<td>${workspace.statusReason}`,
  );
  const table = html`<table><tr><th>Workspace<th>Status<th>Isolation<th>Reason${rows}</table>`;
  return html`<h2>${name}</h2><p>${balance} credits, of which ${held} are held.</p>
    ${items.length > 0 ? table : html`<p>No workspaces yet. Make one with <code>agent cloud create demo</code>.</p>`}
    ${nextCursor && html`<p>For the rest, run <code>agent cloud list</code>.</p>`}`;
}

export function overviewPages(deps: ApiDependencies): Hono<ApiEnv> {
  const show = (context: Context, body: ReturnType<typeof html>) => context.html(page("Paddock", body));
  const formOf = async (context: Context) => new URLSearchParams(await readBody(context.req.raw, 4096));

  async function signedIn(context: Context<ApiEnv>): Promise<Operations | undefined> {
    const actor = await browserActor(context, deps);
    return actor && operationsFor(actor, deps, context.var.baseUrl);
  }

  function signedOut(context: Context<ApiEnv>) {
    const { pathname, search } = new URL(context.req.url);
    const way = deps.oidc
      ? html`<a href="/sign-in/oidc?next=${encodeURIComponent(pathname + search)}">Sign in</a>`
      : html`Open a sign-in link first. The operator gets one with <code>paddock sign-in-link</code>.`;
    return show(context, html`<p>You are not signed in. ${way}</p><p><a href="/docs">API reference</a></p>`);
  }

  return new Hono<ApiEnv>()
    .get("/", async (context) => {
      const actor = await browserActor(context, deps);
      if (!actor) return signedOut(context);
      const ops = operationsFor(actor, deps, context.var.baseUrl);
      const sections = await Promise.all((await ops.orgs.list(shown)).items.map((org) => orgSection(ops, org)));
      return show(context, html`<p>Signed in as ${actor.name}. <a href="/docs">API reference</a></p>${sections}`);
    })
    .on(["GET", "POST"], "/device", async (context) => {
      const ops = await signedIn(context);
      if (!ops) return signedOut(context);
      await visitorOperations(context, deps).attempt();
      const code = context.req.query("code") ?? "";
      if (context.req.method === "POST") {
        const isApproved = (await formOf(context)).has("approve");
        await ops.devices.decide(code, isApproved);
        return show(context, html`<p>${isApproved ? "Approved. Go back to your terminal." : "Denied."}</p>`);
      }
      const { userCode, name, address } = await ops.devices.get(code);
      return show(
        context,
        html`<p>${name}, at ${address}, asks to act as you. Approve only if your own terminal shows <code>${userCode}</code>.</p>
          <form method="post"><button name="approve">Approve</button> <button name="deny">Deny</button></form>`,
      );
    })
    .on(["GET", "POST"], "/invite", async (context) => {
      const [ops, visitor, token = ""] = [
        await signedIn(context),
        visitorOperations(context, deps),
        context.req.query("token"),
      ];
      const { orgName, role } = await visitor.invitation(token);
      if (!ops && deps.oidc) return signedOut(context);
      if (context.req.method === "GET") {
        const name = ops ? "" : html`<label>Your name <input name="name" required maxlength="100"></label>`;
        return show(
          context,
          html`<p>You are invited to ${orgName} as ${role}.</p><form method="post">${name} <button>Join</button></form>`,
        );
      }
      if (ops) await ops.invitations.accept(token);
      else await visitor.join(token, parseInput(Label, (await formOf(context)).get("name"), "name"), undefined);
      return context.redirect("/", 303);
    });
}
