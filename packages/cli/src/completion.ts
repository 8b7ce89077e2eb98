// Shell completion. Each shell's script only asks `agent cloud __complete`, so it never goes out of date.
import type { Command } from "commander";
import type { Context } from "./context.ts";

export const completionScripts = {
  bash: `_agent() { mapfile -t COMPREPLY < <("\${COMP_WORDS[0]}" cloud __complete -- "\${COMP_WORDS[@]:1:COMP_CWORD}" 2>/dev/null); }
complete -o default -F _agent agent`,
  zsh: `_agent() { local -a found; found=(\${(f)"$($words[1] cloud __complete -- "\${(@)words[2,CURRENT]}" 2>/dev/null)"}); (( $#found )) && compadd -a found || _files }
compdef _agent agent`,
  fish: `complete -c agent -f -a '(agent cloud __complete -- (commandline -opc)[2..] (commandline -ct | string collect -a) 2>/dev/null)'`,
};

async function namesOf(context: Context, kind: string | undefined): Promise<string[]> {
  if (kind === "workspace") return (await context.workspaces(1000)).map(({ name }) => name);
  return kind === "template" ? (await context.templates()).map(({ name }) => name) : [];
}

async function candidates(program: Command, context: Context, words: string[], current: string): Promise<string[]> {
  let command = program;
  const operands: string[] = [];
  for (let index = 0; index < words.length; index++) {
    const word = words[index] ?? "";
    if (word === "--") return [];
    const flag = command.options.find(({ long, short }) => word === long || word === short);
    if (flag?.required && ++index === words.length) return flag.argChoices ?? namesOf(context, flag.name());
    const below = operands.length === 0 && command.commands.find((each) => each.name() === word);
    if (below) command = below;
    else if (!word.startsWith("-")) operands.push(word);
  }
  if (current.startsWith("-")) return [...command.options.flatMap(({ long }) => long ?? []), "--help"];
  if (command.commands.length > 0) return command.commands.map((each) => each.name()).filter((name) => name[0] !== "_");
  return namesOf(context, command.registeredArguments[operands.length]?.name());
}

/** The last word is the one being typed. */
export async function complete(program: Command, context: Context, typed: string[]): Promise<string[]> {
  const current = typed.at(-1) ?? "";
  const found = await candidates(program, context, typed.slice(0, -1), current).catch(() => []);
  return found.filter((word) => word.startsWith(current));
}
