import { define, option } from "../command.ts";
import { findSession, transcriptOf } from "../sessions/find.ts";
import { follow, printTranscript } from "../sessions/following.ts";

export const logs = define<{ follow?: boolean }>({
  usage: "logs <workspace> [session]",
  summary: "Print a session's output, by default the newest's, also after a stop",
  options: [option("-f, --follow", "go on printing until it ends")],
  examples: ["logs demo", "logs demo 4k2x9m1q -f"],
  async run(context, args, options) {
    const { workspace, session } = await findSession(context, args);
    if (options.follow) await follow(context, workspace, session, { readOnly: true });
    else if (context.terminal.json) context.terminal.result(await transcriptOf(context, session));
    else await printTranscript(context, session);
  },
});
