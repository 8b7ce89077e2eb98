// Starts `paddock` from a checkout.
import { ensureBuilt } from "./checkout.mjs";

ensureBuilt();
await import(new URL("../dist/paddock.js", import.meta.url).href);
