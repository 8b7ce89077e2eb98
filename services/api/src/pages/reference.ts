import { html } from "hono/html";
import type { openApiDocument } from "../document.ts";
import { page } from "./layout.ts";

interface Operation {
  tags: string[];
  summary: string;
  description: string;
  parameters?: unknown;
  requestBody?: unknown;
  responses: unknown;
}

const listing = (value: unknown) => html`<pre>${JSON.stringify(value, null, 2)}</pre>`;

/** The OpenAPI document as a page that needs no script and nothing from another origin. */
export function referencePage({ paths = {}, components }: ReturnType<typeof openApiDocument>) {
  const operations = Object.entries(paths).flatMap(([path, methods]) =>
    Object.entries(methods as Record<string, Operation>).map(([method, operation]) => ({
      name: `${method.toUpperCase()} ${path}`,
      ...operation,
    })),
  );
  const sections = [...Map.groupBy(operations, ({ tags }) => tags[0])].map(
    ([tag, group]) =>
      html`<h2>${tag}</h2>${group.map(
        ({ name, summary, description, parameters, requestBody, responses }) =>
          html`<details><summary><code>${name}</code> ${summary}</summary><p>${description}</p>${listing({ parameters, requestBody, responses })}</details>`,
      )}`,
  );
  const schemas = Object.entries(components?.schemas ?? {}).map(
    ([name, schema]) => html`<details><summary>${name}</summary>${listing(schema)}</details>`,
  );
  return page(
    "Paddock API",
    html`<p>Send <code>Authorization: Bearer TOKEN</code>. The same reference for programs is <a href="/openapi.json">/openapi.json</a>.</p>
      ${sections}<h2>Schemas</h2>${schemas}`,
  );
}
