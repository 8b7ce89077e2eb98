import { recordAudit } from "@paddock/audit";
import { isId, notFound, type OrgId, type ProfileChange, type Scope } from "@paddock/contract";
import { type Database, now, type Tx } from "@paddock/db";
import { announce } from "@paddock/events";
import { type Action, type Actor, authorize } from "./authorize.ts";

function parseOrgId(text: string): OrgId {
  if (!isId("org", text)) throw notFound("organization");
  return text;
}

/** An actor's only way to the database. Each domain binds its operations to one. */
export class Caller {
  readonly actor: Actor;
  readonly #database: Database;

  constructor(database: Database, actor: Actor) {
    this.#database = database;
    this.actor = actor;
  }

  async inOrg<T>(id: string, action: Action, work: (tx: Tx, orgId: OrgId) => Promise<T>): Promise<T> {
    const orgId = parseOrgId(id);
    authorize(this.actor, action, { orgId });
    return this.#database.asTenant([orgId], (tx) => work(tx, orgId));
  }

  /** For a resource known by its id alone: `work` looks it up, and must then authorize. */
  inOwnOrgs<T>(work: (tx: Tx) => Promise<T>): Promise<T> {
    return this.#database.asTenant([...this.actor.roles.keys()], work);
  }

  async inNewOrg<T>(orgId: OrgId, work: (tx: Tx) => Promise<T>): Promise<T> {
    authorize(this.actor, "org.create");
    return this.#database.asTenant([orgId], work);
  }

  /** A person belongs to no one organization, so their own row is changed as the system. */
  async changeProfile(change: ProfileChange): Promise<void> {
    if (Object.keys(change).length === 0) return;
    await this.#database.asSystem(async (tx) => {
      await tx.updateTable("users").set(change).where("id", "=", this.actor.userId).execute();
      await this.auditEverywhere(tx, "user.change", this.actor.userId, change);
    });
  }

  /** The same goes for their sign-ins, and for joining an organization. */
  async asPerson<T>(work: (tx: Tx) => Promise<T>): Promise<T> {
    authorize(this.actor, "account.manage");
    return this.#database.asSystem(work);
  }

  /** Any token may revoke itself. */
  signOut(): Promise<void> {
    const { tokenId, userId } = this.actor;
    return this.#database.asSystem(async (tx) => {
      await tx.updateTable("tokens").set({ revokedAt: now }).where("id", "=", tokenId).execute();
      await announce(tx, "access", userId);
      await this.auditEverywhere(tx, "token.revoke", tokenId);
    });
  }

  async asOperator<T>(work: (tx: Tx) => Promise<T>): Promise<T> {
    authorize(this.actor, "installation.manage");
    return this.#database.asSystem(work);
  }

  /** The operator may do this to any organization; anyone else learns only of their own. */
  async asOperatorOf<T>(id: string, work: (tx: Tx, orgId: OrgId) => Promise<T>): Promise<T> {
    const orgId = parseOrgId(id);
    authorize(this.actor, "installation.manage", { orgId });
    return this.#database.asSystem(async (tx) => {
      if (
        !(await tx
          .selectFrom("orgs")
          .select("id")
          .where("id", "=", orgId)
          .where("deletedAt", "is", null)
          .executeTakeFirst())
      )
        throw notFound("organization");
      return work(tx, orgId);
    });
  }

  audit(tx: Tx, orgId: Scope, action: string, target: string, details: Record<string, unknown> = {}): Promise<void> {
    const { userId, address, tokenId } = this.actor;
    return recordAudit(tx, { orgId, actor: userId, action, target, details, address, tokenId });
  }

  /** For what concerns a person, and so each organization of theirs. */
  async auditEverywhere(tx: Tx, action: string, target: string, details: Record<string, unknown> = {}): Promise<void> {
    for (const orgId of ["installation" as const, ...[...this.actor.roles.keys()].sort()])
      await this.audit(tx, orgId, action, target, details);
  }
}
