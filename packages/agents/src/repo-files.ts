import type { AgentName } from "@paddock/contract";

const settings = "settings, which can run hooks or change the provider";
const both = "settings, which can start MCP servers or change the provider";

const byAgent: Record<AgentName, Record<string, string>> = {
  claude: {
    ".claude/settings.json": settings,
    ".claude/settings.local.json": settings,
    ".claude/hooks": "scripts for hooks",
    ".claude/agents": "subagents, which can have hooks",
    ".claude/commands": "commands, which can run a shell",
    ".claude/skills": "skills, which can have hooks and scripts",
    ".mcp.json": "MCP servers to start",
  },
  codex: {
    ".codex/config.toml": "settings, which can run hooks or start MCP servers",
    ".codex/hooks.json": "hooks",
    ".codex/rules": "rules that let commands run unasked",
    ".agents/skills": "skills, which can have scripts",
  },
  opencode: {
    ...Object.fromEntries(
      ["", ".opencode/"].flatMap((folder) => ["json", "jsonc"].map((end) => [`${folder}opencode.${end}`, both])),
    ),
    ...Object.fromEntries(
      ["plugin", "plugins", "tool", "tools"].map((name) => [`.opencode/${name}`, "code that it loads"]),
    ),
    ".opencode/package.json": "packages that it installs",
  },
};

/** What in a repository would make each agent run code, or change its provider. */
export const agentFiles = Object.entries(byAgent).flatMap(([agent, files]) =>
  Object.entries(files).map(([path, effect]) => ({ path, agent, effect })),
);
