import { dataOf } from "@paddock/sdk";
import { define, option } from "../../command.ts";
import { segment } from "../../context.ts";
import { misuse } from "../../failures.ts";
import type { Terminal } from "../../terminal.ts";

async function readValue(terminal: Terminal, name: string, exact: boolean | undefined): Promise<string> {
  const text = await terminal.secret(`Value of ${name}`);
  if (text === "") throw misuse(`No value was given on standard input. For an empty one, give ${name}=`);
  // `echo` ends a line, but the line is the value. Anything longer, such as a PEM block, is kept whole.
  return exact ? text : text.replace(/^([^\r\n]*)\r?\n$/, "$1");
}

export const envSet = define<{ exact?: boolean }>({
  usage: "env set <workspace> <name[=value]>",
  summary: "Set a variable of a stopped workspace. Without =value, it is read from a prompt or standard input",
  options: [option("--exact", "keep the final newline of a one-line value")],
  examples: ["env set demo NPM_TOKEN", "env set demo TLS_KEY < key.pem", "env set demo NODE_ENV=test"],
  async run(context, [wanted = "", text = ""], { exact }) {
    const [, name = "", given] = /^([^=]*)(?:=(.*))?$/s.exec(text) ?? [];
    const workspace = await context.workspace(wanted);
    const path = { workspaceId: workspace.id, name: segment(name, "a variable name") };
    const body = { value: given ?? (await readValue(context.terminal, name, exact)) };
    const variable = await dataOf(
      context.api.PUT("/v1/workspaces/{workspaceId}/env/{name}", { params: { path }, body }),
    );
    context.terminal.result(variable, `Set ${name}. ${workspace.name} gets it at its next start.`);
  },
});
