import { define } from "../command.ts";
import { completionScripts } from "../completion.ts";
import { misuse } from "../failures.ts";

export const completion = define({
  usage: "completion <shell>",
  summary: "Print the script that completes commands and names in bash, zsh or fish",
  examples: ["source <(agent cloud completion bash)", "completion fish > ~/.config/fish/completions/agent.fish"],
  async run({ terminal }, [shell = ""]) {
    const script = new Map(Object.entries(completionScripts)).get(shell);
    if (!script) throw misuse("The shell must be bash, zsh or fish.");
    terminal.result({ script }, ...script.split("\n"));
  },
});
