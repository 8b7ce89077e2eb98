import { dataOf } from "@paddock/sdk";
import { define } from "../../command.ts";
import { findPerson } from "./list.ts";

export const personLink = define({
  usage: "person link <person>",
  summary: "Print a one-time sign-in link for somebody who has no identity provider",
  examples: ["person link dev@example.com"],
  async run(context, [wanted = ""]) {
    const params = await findPerson(context, wanted);
    const link = await dataOf(context.api.POST("/v1/operator/people/{person}/sign-in-link", { params }));
    context.terminal.result(link, link.url);
  },
});
