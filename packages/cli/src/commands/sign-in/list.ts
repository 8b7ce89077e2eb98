import { allPages } from "@paddock/sdk";
import { define } from "../../command.ts";
import type { Context } from "../../context.ts";

export const allSignIns = ({ api }: Context) => allPages((query) => api.GET("/v1/me/sign-ins", { params: { query } }));

export const signInList = define({
  usage: "sign-in list",
  summary: "List your browsers, CLIs and personal tokens",
  isDefault: true,
  examples: ["sign-in list"],
  async run(context) {
    context.terminal.table(
      await allSignIns(context),
      {
        id: (s) => s.id,
        kind: (s) => `${s.kind}${s.current ? " (this)" : ""}`,
        from: (s) => s.address,
        "last used": (s) => s.lastUsedAt,
        expires: (s) => s.expiresAt,
        name: (s) => s.name.slice(0, 50),
      },
      "None.",
    );
  },
});
