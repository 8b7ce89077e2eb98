import { listEditor } from "./rules.ts";

export const egressAllow = listEditor("allow", "Allow hosts, *. wildcards or presets such as @npm, @pypi and @github", [
  "egress allow demo @npm api.example.com '*.example.org'",
]);
