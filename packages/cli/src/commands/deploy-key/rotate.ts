import { dataOf } from "@paddock/sdk";
import { define, yes } from "../../command.ts";
import { of } from "../../context.ts";
import { deployKeyAdvice, deployKeyOf } from "../../deploy-key.ts";

export const deployKeyRotate = define<{ yes?: boolean }>({
  usage: "deploy-key rotate <workspace>",
  summary: "Replace a workspace's SSH key",
  options: [yes()],
  examples: ["deploy-key rotate demo --yes"],
  async run(context, [name = ""], { yes }) {
    const { terminal } = context;
    const workspace = await context.workspace(name);
    const old = await deployKeyOf(context, workspace);
    await terminal.confirm(yes, `the deploy key of ${workspace.name}`, workspace.name);
    const key = await dataOf(context.api.POST("/v1/workspaces/{workspaceId}/deploy-key/rotate", of(workspace)));
    terminal.result(key, key.publicKey);
    if (!terminal.json)
      terminal.note(`${deployKeyAdvice(workspace)}\nThe old key works until you remove it there: ${old.fingerprint}`);
  },
});
