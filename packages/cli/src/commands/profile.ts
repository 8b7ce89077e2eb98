import { dataOf } from "@paddock/sdk";
import { define, option } from "../command.ts";

export const profile = define<{ name?: string; email?: string }>({
  usage: "profile",
  summary: "Show or set your name and address, which git uses in your workspaces from their next start",
  options: [option("--name <name>", "your name"), option("--email <address>", "your address")],
  examples: ["profile", 'profile --name "$(git config user.name)" --email "$(git config user.email)"'],
  async run({ api, terminal }, _, { name, email }) {
    const me = await dataOf(api.PATCH("/v1/me", { body: { name, email: email === "" ? null : email } }));
    terminal.fields(me, { name: (m) => m.name, email: (m) => m.email, id: (m) => m.id });
  },
});
