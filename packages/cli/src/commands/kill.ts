import { dataOf } from "@paddock/sdk";
import { define, noWait } from "../command.ts";
import { at, findSession, shortId } from "../sessions/find.ts";
import { endingOf, reportPush, until } from "../sessions/following.ts";

export const kill = define<{ wait: boolean }>({
  usage: "kill <workspace> [session]",
  summary: "End a session. It need not be named if it is the only one that is open",
  options: [noWait()],
  examples: ["kill demo", "kill demo 4k2x9m1q"],
  async run(context, args, { wait }) {
    const { session: found, workspace } = await findSession(context, args, { mustBeSure: true });
    const asked = await dataOf(context.api.POST("/v1/sessions/{sessionId}/kill", at(found)));
    const session = wait ? await until(context, asked, ({ status }) => status === "ended") : asked;
    const state = session.status === "ended" ? endingOf(session) : "is being killed";
    context.terminal.result(session, `${shortId(session)} ${state}${found.status === "ended" ? " already" : ""}.`);
    await reportPush(context, workspace, session);
  },
});
