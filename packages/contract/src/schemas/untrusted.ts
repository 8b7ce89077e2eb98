import { z } from "zod";
import { Timestamp } from "./fields.ts";

export const ScreenMode = z.enum(["off", "warn", "block"]);
export type ScreenMode = z.infer<typeof ScreenMode>;

export const Finding = z
  .object({
    id: z.string(),
    rule: z.string(),
    rulesVersion: z.int(),
    action: z.enum(["warn", "block"]),
    excerpt: z.string().meta({ description: "Short, without secret values, and with its markup and links disarmed." }),
    at: Timestamp,
  })
  .meta({ id: "Finding" });
export type Finding = z.infer<typeof Finding>;

export const RepoSummary = z.object({
  status: z
    .enum(["reading", "absent", "malformed", "untrusted", "trusted", "ignored"])
    .meta({ description: "Of .paddock/workspace.json. Only when it is trusted does any of it apply." }),
  problem: z.string().nullable(),
  fingerprint: z.string().nullable(),
  agentFiles: z
    .array(z.object({ path: z.string(), agent: z.string(), effect: z.string() }))
    .meta({ description: "Files in the clone that would make an agent run code or change its provider." }),
});
export type RepoSummary = z.infer<typeof RepoSummary>;

export const RepoConfig = RepoSummary.extend({ setup: z.string().nullable(), hosts: z.array(z.string()) }).meta({
  id: "RepoConfig",
});
export type RepoConfig = z.infer<typeof RepoConfig>;
