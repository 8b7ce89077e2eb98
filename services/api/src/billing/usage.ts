import { PageOf, Usage, UsageQuery, UsageReportQuery, UsageTotal, wholePage } from "@paddock/contract";
import { stringify } from "csv-stringify/sync";
import { z } from "zod";
import { route } from "../route.ts";

export const usageRoutes = [
  route({
    id: "listUsage",
    method: "get",
    path: "/v1/orgs/{orgId}/usage",
    summary: "List each charge, newest first",
    access: "viewer",
    query: UsageQuery,
    reply: PageOf(Usage),
    handle: ({ ops, params, query }) => ops.usage.list(params.orgId, query),
  }),
  route({
    id: "reportUsage",
    method: "get",
    path: "/v1/orgs/{orgId}/usage/report",
    summary: "Total usage by day, model, workspace or member",
    access: "viewer",
    query: UsageReportQuery,
    reply: PageOf(UsageTotal),
    handle: async ({ ops, params, query }) => wholePage((await ops.usage.report(params.orgId, query)).totals),
  }),
  route({
    id: "exportUsage",
    method: "get",
    path: "/v1/orgs/{orgId}/usage/report.csv",
    summary: "The same totals as CSV",
    access: "viewer",
    query: UsageReportQuery,
    reply: z.string(),
    mediaType: "text/csv",
    async handle({ ops, params, query }) {
      const { columns, totals } = await ops.usage.report(params.orgId, query);
      // Names come from users: a spreadsheet must not run one as a formula, nor misread its encoding.
      return stringify(totals, {
        columns,
        header: true,
        escape_formulas: true,
        bom: true,
        record_delimiter: "windows",
      });
    },
  }),
];
