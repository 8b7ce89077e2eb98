import { define } from "../../command.ts";
import { describeAgentFiles, describeConfig, repoConfigOf } from "../../repo-config.ts";

export const repoShow = define({
  usage: "repo show <workspace>",
  summary: "Show what the repository's settings ask for, and its files that agents obey",
  examples: ["repo show demo"],
  async run(context, [name = ""]) {
    const config = await repoConfigOf(context, await context.workspace(name));
    const { status, problem, fingerprint, agentFiles } = config;
    context.terminal.result(
      config,
      `.paddock/workspace.json: ${status}. ${problem ?? ""}`.trim(),
      ...(fingerprint ? describeConfig(config) : []),
      ...describeAgentFiles(agentFiles),
    );
  },
});
