// The page that a sign-in link opens. Its cookie is good for this page alone; the API takes only bearer tokens.
import { limits, type Org } from "@paddock/contract";
import { findActor, redeemSignInLink } from "@paddock/identity";
import { Hono } from "hono";
import { getCookie, setCookie } from "hono/cookie";
import { html } from "hono/html";
import { type ApiDependencies, type Operations, operationsFor } from "../operations.ts";
import { page } from "./layout.ts";

const cookie = "paddock_sign_in";
const shown = { limit: 20 };

const signedOut = (why: string) =>
  page(
    "Paddock",
    html`<p>${why} For a link, run <code>paddock sign-in-link</code> on the server.</p><p><a href="/docs">API reference</a></p>`,
  );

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

export function overviewPages(deps: ApiDependencies): Hono {
  return new Hono()
    .get("/sign-in", async (context) => {
      if (context.req.raw.method === "HEAD") return context.body(null);
      const token = await redeemSignInLink(deps.database, context.req.query("token") ?? "");
      if (!token) return context.html(signedOut("This link has been used or has expired."), 401);
      const secure = deps.publicUrl?.startsWith("https:") ?? false;
      setCookie(context, cookie, token, {
        httpOnly: true,
        sameSite: "Lax",
        secure,
        maxAge: limits.browserSignInHours * 3600,
      });
      return context.redirect("/", 303);
    })
    .get("/", async (context) => {
      const actor = await findActor(deps.database.system, "browser", getCookie(context, cookie) ?? "");
      if (!actor) return context.html(signedOut("You are not signed in."));
      const ops = operationsFor(actor, deps);
      const sections = await Promise.all((await ops.orgs.list(shown)).items.map((org) => orgSection(ops, org)));
      return context.html(
        page("Paddock", html`<p>Signed in as ${actor.name}. <a href="/docs">API reference</a></p>${sections}`),
      );
    });
}
