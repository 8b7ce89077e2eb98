import { dataOf } from "@paddock/sdk";
import { define } from "../command.ts";

export const consoleLink = define({
  usage: "console",
  summary: "Print a link that signs a browser in as you",
  examples: ["console"],
  async run({ api, terminal }) {
    const link = await dataOf(api.POST("/v1/me/sign-in-link"));
    terminal.result(link, link.url);
  },
});
