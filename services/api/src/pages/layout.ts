import { html } from "hono/html";

export const page = (title: string, content: unknown) => html`<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>${title}</title>
<style>
  :root { color-scheme: light dark; font: 15px/1.5 system-ui, sans-serif }
  body { max-width: 56rem; margin: 2rem auto; padding: 0 1rem }
  table { border-collapse: collapse; width: 100% }
  th, td, details { border-bottom: 1px solid #8884; padding: .35rem .75rem .35rem 0; text-align: left }
  pre { overflow-x: auto; font-size: 13px }
  summary { cursor: pointer }
</style>
<main><h1>${title}</h1>${content}</main>
</html>`;
