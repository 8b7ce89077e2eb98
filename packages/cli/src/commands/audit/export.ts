import { dataOf } from "@paddock/sdk";
import { define } from "../../command.ts";
import { writeTo } from "../../sessions/streaming.ts";
import { type AuditOptions, auditPages, filterOptions } from "./list.ts";

export const auditExport = define<AuditOptions>({
  usage: "audit export",
  summary: "Print every entry that matches, as a line of JSON each, newest first",
  options: filterOptions(),
  examples: ["audit export --from 2027-01-01 > audit.jsonl"],
  async run(context, _, options) {
    const fetchPage = await auditPages(context, options);
    let cursor: string | undefined;
    do {
      const { items, nextCursor } = await dataOf(fetchPage({ limit: 200, cursor }));
      await writeTo(
        context.terminal.io.stdout,
        Buffer.from(items.map((entry) => `${JSON.stringify(entry)}\n`).join("")),
      );
      cursor = nextCursor ?? undefined;
    } while (cursor);
  },
});
