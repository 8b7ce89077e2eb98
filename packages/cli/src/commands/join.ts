import { userInfo } from "node:os";
import { ApiError, dataOf } from "@paddock/sdk";
import { define, option } from "../command.ts";
import { misuse } from "../failures.ts";
import { readLogin } from "../login.ts";
import { connect, normalizeUrl } from "../transport.ts";
import { deviceName, keepLogin, tokenByDevice } from "./login.ts";

export const join = define<{ name?: string }>({
  usage: "join <link>",
  summary: "Accept an invitation, signing in if need be",
  options: [option("--name <name>", "what others see, if this makes your account (default: your name here)")],
  examples: ["join 'https://paddock.example.com/invite?token=…'"],
  async run(context, [link = ""], { name = userInfo().username }) {
    const [, server, token = ""] = /^(\S+)\/invite\?token=(\w+)$/.exec(link.trim()) ?? [];
    if (!server || !token) throw misuse("Give the whole link, in quotes. It has /invite?token= in it.");
    const url = normalizeUrl(server);
    const visitor = connect(url);
    await visitor.POST("/v1/sign-in/invitation/read", { body: { token } });

    async function acceptAs(own: string): Promise<void> {
      const org = await dataOf(connect(url, own).POST("/v1/me/invitations", { body: { token } }));
      await keepLogin(context, url, own, org.id);
    }

    const saved = readLogin(context.terminal.io.env);
    try {
      if (saved?.url === url) return await acceptAs(saved.token);
    } catch (error) {
      if (!(error instanceof ApiError) || error.status !== 401) throw error;
    }
    if ((await dataOf(visitor.GET("/v1/sign-in"))).oidc) return acceptAs(await tokenByDevice(context.terminal, url));
    const joined = await dataOf(
      visitor.POST("/v1/sign-in/invitation", { body: { token, name, device: deviceName() } }),
    );
    await keepLogin(context, url, joined.token ?? "", joined.org.id);
  },
});
