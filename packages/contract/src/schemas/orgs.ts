import { z } from "zod";
import { limits } from "../limits.ts";
import { Egress } from "./egress.ts";
import { Label, PositiveCredits, Timestamp } from "./fields.ts";

/** From the least trusted to the most. */
export const roles = ["viewer", "member", "admin", "owner"] as const;
export const Role = z.enum(roles);
export type Role = z.infer<typeof Role>;

export const NewOrg = z.strictObject({ name: Label });

export const Org = z.object({ id: z.string(), name: z.string(), role: Role, createdAt: Timestamp }).meta({ id: "Org" });
export type Org = z.infer<typeof Org>;

export const Me = z
  .object({ id: z.string(), name: z.string(), email: z.string().nullable(), operator: z.boolean() })
  .meta({ id: "Me" });

export const ProfileChange = z.strictObject({ name: Label, email: z.email().max(254).nullable() }).partial();
export type ProfileChange = z.infer<typeof ProfileChange>;

export const Member = z
  .object({ id: z.string(), name: z.string(), role: Role, kind: z.enum(["person", "service"]) })
  .meta({ id: "Member" });
export type Member = z.infer<typeof Member>;

export const NewToken = z.strictObject({ name: Label, role: Role });
export type NewToken = z.infer<typeof NewToken>;

export const Token = z
  .object({ id: z.string(), name: z.string(), role: Role, memberId: z.string(), createdAt: Timestamp })
  .meta({ id: "Token" });
export type Token = z.infer<typeof Token>;

export const IssuedToken = Token.extend({ token: z.string().meta({ description: "Shown only now." }) });

export const Isolation = z.enum(["sandbox", "vm"]);
export type Isolation = z.infer<typeof Isolation>;

export const RequestCap = PositiveCredits(limits.creditsPerRequest);

export const Policy = z
  .strictObject({
    maxRunningWorkspaces: z.int().min(0).max(limits.runningWorkspacesPerOrg).nullable(),
    requireIsolation: Isolation.nullable(),
    maxCreditsPerRequest: RequestCap.nullable(),
    egress: Egress.nullable(),
  })
  .partial()
  .meta({ id: "Policy", description: "A rule that is null or absent leaves the decision to the other levels." });
export type Policy = z.infer<typeof Policy>;

export const AuditEntry = z
  .object({
    sequence: z.int(),
    action: z.string(),
    actor: z.string().meta({ description: "A member's id, or `system`." }),
    target: z.string(),
    details: z.record(z.string(), z.unknown()),
    at: Timestamp,
  })
  .meta({ id: "AuditEntry" });
export type AuditEntry = z.infer<typeof AuditEntry>;

export const Event = z
  .object({ id: z.string(), type: z.string(), timestamp: Timestamp, data: z.record(z.string(), z.unknown()) })
  .meta({ id: "Event" });
export type Event = z.infer<typeof Event>;
