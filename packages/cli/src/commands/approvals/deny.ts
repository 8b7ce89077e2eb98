import { define } from "../../command.ts";
import { decide } from "./allow.ts";

export const approvalsDeny = define({
  usage: "approvals deny <request>",
  summary: "Deny a request, named by its host or id, for the rest of the run",
  examples: ["approvals deny pastebin.com"],
  run: (context, [wanted = ""]) => decide(context, wanted, "deny"),
});
