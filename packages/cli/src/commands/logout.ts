import { rmSync } from "node:fs";
import { ApiError } from "@paddock/sdk";
import { define } from "../command.ts";
import { Failure } from "../failures.ts";
import { loginFile, readLogin } from "../login.ts";
import { connect } from "../transport.ts";

export const logout = define({
  usage: "logout",
  summary: "Forget the saved login, and revoke it if it was a person's sign-in",
  examples: ["logout"],
  async run({ terminal }) {
    const saved = readLogin(terminal.io.env);
    if (!saved) throw new Failure("There is no saved login.");
    const api = connect(saved.url, saved.token);
    try {
      // A token that was handed over with --with-token may be in use elsewhere.
      const { data } = await api.GET("/v1/me/sign-ins", { params: { query: { limit: 200 } } });
      if (data?.items.some(({ current, expiresAt }) => current && expiresAt)) await api.POST("/v1/me/sign-out");
    } catch (error) {
      if (!(error instanceof ApiError) || error.status >= 500)
        terminal.note(`It was not revoked. ${(error as Error).message}`);
    }
    rmSync(loginFile(terminal.io.env));
    terminal.result({ url: saved.url }, `Signed out of ${saved.url}.`);
  },
});
