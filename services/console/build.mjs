import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { gzipSync } from "node:zlib";
import { build } from "vite";

/** @param {string} outDir */
export async function buildConsole(outDir) {
  const root = fileURLToPath(new URL(".", import.meta.url));
  await build({
    root,
    configFile: false,
    logLevel: "error",
    // Whatever NODE_ENV the caller has, as under a test runner.
    define: { "process.env.NODE_ENV": '"production"' },
    oxc: { jsx: { development: false } },
    build: {
      outDir,
      emptyOutDir: true,
      // The content-security policy refuses data: URLs.
      assetsInlineLimit: 0,
      // The first that have light-dark().
      cssTarget: ["chrome123", "firefox120", "safari17.5"],
    },
  });
  for (const name of readdirSync(join(outDir, "assets"))) {
    const path = join(outDir, "assets", name);
    writeFileSync(`${path}.gz`, gzipSync(readFileSync(path), { level: 9 }));
  }
}
