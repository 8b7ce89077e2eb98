import { html } from "hono/html";

/** For the pages that need no script: the API's reference, and a failure outside the console. */
export const page = (title: string, content: unknown) => html`<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>${title}</title>
<style>
  :root { color-scheme: light dark; font: 14px/1.5 system-ui, sans-serif;
    background: light-dark(#fbfbfa, #0e1213); color: light-dark(#1b2123, #e2e7e8) }
  body { max-width: 60rem; margin: 2rem auto; padding: 0 1rem; overflow-wrap: anywhere }
  h1, h2 { font-weight: 500 }
  h2 { margin: 2.5rem 0 .5rem }
  h3 { font-size: 1rem; margin: 1rem 0 .25rem }
  a { color: light-dark(#0b6b49, #5fd3a2) }
  nav { display: flex; flex-wrap: wrap; gap: .4rem 1rem }
  details { border-bottom: 1px solid #8884; padding: .45rem 0 }
  details[open] { padding-bottom: 1rem }
  summary { cursor: pointer }
  ul { margin: .25rem 0; padding-left: 1.25rem }
  code { font-size: 13px }
  small { font-size: inherit; color: light-dark(#566063, #9aa5a8) }
</style>
<main><h1>${title}</h1>${content}</main>
</html>`;
