import { notFound, type OrgId, PaddockError, type Role, roles, type TokenId, type UserId } from "@paddock/contract";

export interface Actor {
  userId: UserId;
  tokenId: TokenId;
  name: string;
  email: string | null;
  /** Runs the installation. That gives no sight of an organization's workspaces: only membership does. */
  isOperator: boolean;
  /** False for a service account, which is confined to the organization that made it. */
  isPerson: boolean;
  roles: ReadonlyMap<OrgId, Role>;
}

export interface Resource {
  orgId: OrgId;
  /** What to call it in a 404. */
  kind?: string;
  ownerId?: UserId;
}

/** The least role that an action needs; `own` is a lesser one that is enough for the resource's owner. */
type Requirement = { role: Role; own?: Role } | "operator" | "person";

const requirements = {
  "org.create": "person",
  "org.read": { role: "viewer" },
  "policy.change": { role: "admin" },
  "tokens.manage": { role: "admin" },
  "audit.read": { role: "admin" },
  "workspace.create": { role: "member" },
  "workspace.read": { role: "viewer" },
  "workspace.use": { role: "admin", own: "member" },
  "billing.read": { role: "viewer" },
  "billing.manage": { role: "admin" },
  "templates.manage": { role: "admin" },
  "secrets.manage": { role: "admin" },
  "webhooks.manage": { role: "admin" },
  "installation.manage": "operator",
} as const satisfies Record<string, Requirement>;

export type Action = keyof typeof requirements;

export const isAtLeast = (role: Role, least: Role) => roles.indexOf(role) >= roles.indexOf(least);

/** Returns if the actor may, and throws if not: 404 outside their organizations, 403 inside. */
export function authorize(actor: Actor, action: Action, resource?: Resource): void {
  const requirement: Requirement = requirements[action];
  if (requirement === "operator" && actor.isOperator) return;
  const role = resource && actor.roles.get(resource.orgId);
  if (resource && !role) throw notFound(resource.kind ?? "organization");

  if (requirement === "operator") throw new PaddockError("forbidden", "Only the installation's operator may do this.");
  if (requirement === "person") {
    if (actor.isPerson) return;
    throw new PaddockError("forbidden", "This token is good for one organization only.");
  }
  const least = requirement.own && resource?.ownerId === actor.userId ? requirement.own : requirement.role;
  if (role && isAtLeast(role, least)) return;
  const owner = requirement.own && least !== requirement.own ? `, or to be the ${resource?.kind}'s owner` : "";
  throw new PaddockError("forbidden", `This needs the role ${least} or higher${owner}; yours is ${role}.`);
}

export function may(actor: Actor, action: Action, resource?: Resource): boolean {
  try {
    authorize(actor, action, resource);
    return true;
  } catch {
    return false;
  }
}
