import { fileURLToPath } from "node:url";
import { build } from "vite";

/** @param {string} outDir */
export async function buildConsole(outDir) {
  const root = fileURLToPath(new URL(".", import.meta.url));
  await build({ root, configFile: false, logLevel: "error", build: { outDir, emptyOutDir: true } });
}
