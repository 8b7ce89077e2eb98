import { define } from "../../command.ts";
import { deployKeyAdvice, deployKeyOf } from "../../deploy-key.ts";

export const deployKeyShow = define({
  usage: "deploy-key show <workspace>",
  summary: "Print a workspace's public SSH key, and where to add it",
  isDefault: true,
  examples: ["deploy-key show demo"],
  async run(context, [name = ""]) {
    const workspace = await context.workspace(name);
    const key = await deployKeyOf(context, workspace);
    context.terminal.result(key, key.publicKey);
    if (!context.terminal.json)
      context.terminal.note(`Its fingerprint is ${key.fingerprint}\n${deployKeyAdvice(workspace)}`);
  },
});
