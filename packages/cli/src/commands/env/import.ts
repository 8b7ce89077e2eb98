import { createReadStream } from "node:fs";
import { readDotenv } from "@paddock/contract/dotenv";
import { dataOf } from "@paddock/sdk";
import { define } from "../../command.ts";
import { of } from "../../context.ts";
import { Failure } from "../../failures.ts";
import { readText } from "../../reading.ts";

export const envImport = define({
  usage: "env import <workspace> <file>",
  summary: "Set the variables of a dotenv file (- for standard input) in a stopped workspace: all of them, or none",
  examples: ["env import demo .env"],
  async run(context, [name = "", file = ""]) {
    const { terminal } = context;
    const source = file === "-" ? "Standard input" : file;
    const { variables, faults } = readDotenv(
      await readText(file === "-" ? terminal.io.stdin : createReadStream(file), source),
    );
    const lines = faults.slice(0, 10).map(({ line, problem }) => `  line ${line} ${problem}`);
    if (lines.length > 0) throw new Failure(`${source} cannot be read, so nothing was imported:\n${lines.join("\n")}`);
    if (variables.size === 0) throw new Failure(`${source} has no variables.`);
    const workspace = await context.workspace(name);
    const body = { env: Object.fromEntries(variables) };
    const { items } = await dataOf(context.api.PATCH("/v1/workspaces/{workspaceId}/env", { ...of(workspace), body }));
    terminal.result(items, `Set ${[...variables.keys()].join(", ")}. ${workspace.name} gets them at its next start.`);
  },
});
