// Writes the OpenAPI document and the SDK's types from the routes. With --check, it only fails if they are stale.
import { readFileSync, writeFileSync } from "node:fs";
import { openApiDocument } from "@paddock/api";
import openapiTS, { astToString } from "openapi-typescript";

const document = `${JSON.stringify(openApiDocument(), null, 2)}\n`;
const types = astToString(await openapiTS(document, { defaultNonNullable: false }));
const files = { "openapi.json": document, "src/schema.generated.ts": `// Made by \`npm run generate\`.\n${types}` };

for (const [name, content] of Object.entries(files)) {
  const file = new URL(`../packages/sdk/${name}`, import.meta.url);
  if (!process.argv.includes("--check")) writeFileSync(file, content);
  else if (readFileSync(file, "utf8") !== content)
    throw new Error(`packages/sdk/${name} is stale. Run: npm run generate`);
}
