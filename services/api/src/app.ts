import { newId, PaddockError } from "@paddock/contract";
import { sql } from "@paddock/db";
import { Hono } from "hono";
import { secureHeaders } from "hono/secure-headers";
import { openApiDocument } from "./document.ts";
import { failureReply } from "./failures.ts";
import type { ApiDependencies } from "./operations.ts";
import { overviewPages } from "./pages/overview.ts";
import { referencePage } from "./pages/reference.ts";
import { routes } from "./routes.ts";
import { type ApiEnv, serveRoute, toResponse } from "./serve-route.ts";

export function createApp(deps: ApiDependencies): Hono<ApiEnv> {
  const app = new Hono<ApiEnv>();
  app.use(
    secureHeaders({
      contentSecurityPolicy: { defaultSrc: ["'none'"], styleSrc: ["'unsafe-inline'"], frameAncestors: ["'none'"] },
      xFrameOptions: "DENY",
      strictTransportSecurity: false,
    }),
  );
  app.use(async (context, next) => {
    context.set("requestId", newId("req"));
    await next();
    context.res.headers.set("x-request-id", context.var.requestId);
    context.res.headers.set("cache-control", "no-store");
  });
  app.onError((error, context) => toResponse(failureReply(error, context.var.requestId, deps.log)));
  app.notFound(() => {
    throw new PaddockError("not_found", "There is no such route. /docs lists them.");
  });

  app.get("/healthz", (context) => context.json({ status: "ok" }));
  app.get("/readyz", async (context) => {
    await sql`select`.execute(deps.database.system);
    if (!deps.wakeups.isConnected) throw new PaddockError("unavailable", "Redis cannot be reached.");
    return context.json({ status: "ok" });
  });

  let document: ReturnType<typeof openApiDocument> | undefined;
  const describe = () => {
    document ??= openApiDocument();
    return document;
  };
  app.get("/openapi.json", (context) =>
    context.body(JSON.stringify(describe()), 200, { "content-type": "application/json" }),
  );
  app.get("/docs", (context) => context.html(referencePage(describe())));
  app.route("/", overviewPages(deps));

  for (const route of Object.values(routes).flat()) {
    app.on(route.method, route.path.replace(/\{(\w+)\}/g, ":$1"), serveRoute(route, deps));
  }
  return app;
}
