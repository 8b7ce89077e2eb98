import { dataOf, type Schemas } from "@paddock/sdk";
import { commaList, define, noWait, option, repeated } from "../command.ts";
import { misuse } from "../failures.ts";
import { settle } from "../waiting.ts";
import { modes } from "./egress/rules.ts";
import { type SetupOptions, setupOptions, toPlan } from "./setup/options.ts";

interface Options extends SetupOptions {
  allow?: string[];
  deny?: string[];
  env?: string[];
  size?: Schemas["Workspace"]["size"];
  egress?: Schemas["Egress"]["mode"];
  maxCreditsPerRequest?: string;
  start: boolean;
  wait: boolean;
}

function toVariable(text: string, env: NodeJS.ProcessEnv): [string, string] {
  const equals = text.indexOf("=");
  if (equals >= 0) return [text.slice(0, equals), text.slice(equals + 1)];
  const value = env[text];
  if (typeof value !== "string")
    throw misuse(`--env ${text}: that variable is not set here. Export it, or give ${text}=VALUE.`);
  return [text, value];
}

export const create = define<Options>({
  usage: "create <name>",
  summary: "Create a workspace and start it",
  options: [
    repeated("-e, --env <name[=value]>", "set a variable; a name alone takes its value from this shell"),
    option("--size <size>", "small if absent").choices(["small", "medium", "large"]),
    option("--egress <mode>", "what it may reach (default: open, or allowlist with --allow)").choices(modes),
    commaList("--allow <hosts>", "hosts, *. wildcards or presets such as @npm to allow"),
    commaList("--deny <hosts>", "those to deny"),
    ...setupOptions(),
    option("--max-credits-per-request <credits>", "a cap below 2,000 for each model call"),
    option("--no-start", "leave it stopped"),
    noWait(),
  ],
  examples: [
    "create demo",
    "create demo --env NPM_TOKEN --env NODE_ENV=test --size medium",
    "create app --repo git@github.com:example/app.git --setup 'npm ci' --allow @github,@npm",
  ],
  async run(context, [name = ""], options) {
    const {
      env = [],
      size,
      allow,
      deny,
      egress: mode = allow ? "allowlist" : "open",
      maxCreditsPerRequest,
      start,
      wait,
    } = options;
    const variables = Object.fromEntries(env.map((text) => toVariable(text, context.terminal.io.env)));
    const body = {
      name,
      env: variables,
      size,
      egress: { mode, allow, deny },
      ...toPlan(options),
      maxCreditsPerRequest,
      start,
    };
    const workspace = await dataOf(
      context.api.POST("/v1/orgs/{orgId}/workspaces", { params: await context.org(), body }),
    );
    await settle(context, workspace, "running", wait);
  },
});
