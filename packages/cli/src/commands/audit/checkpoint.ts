import { dataOf } from "@paddock/sdk";
import { define } from "../../command.ts";
import { type AuditOptions, installationOption } from "./list.ts";

export const auditCheckpoint = define<AuditOptions>({
  usage: "audit checkpoint",
  summary: "Print a signed statement of the log's latest entry, to keep elsewhere",
  options: [installationOption()],
  examples: ["audit checkpoint > checkpoint.json"],
  async run(context, _, { installation }) {
    const checkpoint = await dataOf(
      installation
        ? context.api.POST("/v1/operator/audit/checkpoints")
        : context.api.POST("/v1/orgs/{orgId}/audit/checkpoints", { params: await context.org() }),
    );
    context.terminal.result(checkpoint, JSON.stringify(checkpoint));
  },
});
