import { listAudit, recordAudit } from "@paddock/audit";
import { type Member, newId, type Org, type OrgId, type PageQuery, type Policy, type UserId } from "@paddock/contract";
import { type Db, jsonb, readPage, sql, type Tx } from "@paddock/db";
import { listEvents } from "@paddock/events";
import type { Vault } from "@paddock/vault";
import type { Caller } from "./caller.ts";

export async function insertOrg(tx: Tx, vault: Vault, id: OrgId, name: string, ownerId: UserId): Promise<Org> {
  const { createdAt } = await tx
    .insertInto("orgs")
    .values({ id, name })
    .returning("createdAt")
    .executeTakeFirstOrThrow();
  await tx.insertInto("memberships").values({ orgId: id, userId: ownerId, role: "owner" }).execute();
  await vault.createDataKey(tx, id);
  await recordAudit(tx, { orgId: id, actor: ownerId, action: "org.create", target: id, details: { name } });
  return { id, name, role: "owner", createdAt: createdAt.toISOString() };
}

export async function readOrgPolicy(db: Db, orgId: OrgId): Promise<Policy> {
  return (await db.selectFrom("orgs").select("policy").where("id", "=", orgId).executeTakeFirstOrThrow()).policy;
}

/** Sets the rules that are given, and removes those given as null. */
export async function changeOrgPolicy(tx: Tx, orgId: OrgId, change: Policy): Promise<Policy> {
  const { policy } = await tx
    .updateTable("orgs")
    .set({ policy: sql`jsonb_strip_nulls(policy || ${jsonb(change)})` })
    .where("id", "=", orgId)
    .returning("policy")
    .executeTakeFirstOrThrow();
  return policy;
}

export function orgOperations(caller: Caller, vault: Vault) {
  const ownOrgs = (tx: Tx) =>
    tx
      .selectFrom("orgs")
      .innerJoin("memberships", "memberships.orgId", "orgs.id")
      .select(["id", "name", "role", "createdAt"])
      .where("userId", "=", caller.actor.userId);
  const toOrg = (row: Omit<Org, "createdAt"> & { createdAt: Date }): Org => ({
    ...row,
    createdAt: row.createdAt.toISOString(),
  });

  return {
    create(name: string) {
      const id = newId("org");
      return caller.inNewOrg(id, (tx) => insertOrg(tx, vault, id, name, caller.actor.userId));
    },

    /** Oldest first, so that the first is a good default. */
    list: (page: PageQuery) => caller.inOwnOrgs((tx) => readPage(ownOrgs(tx), ["id", "asc"], page, toOrg)),

    get: (id: string) =>
      caller.inOrg(id, "org.read", async (tx, orgId) =>
        toOrg(await ownOrgs(tx).where("id", "=", orgId).executeTakeFirstOrThrow()),
      ),

    members: (id: string, page: PageQuery) =>
      caller.inOrg(id, "org.read", async (tx, orgId) => {
        const query = tx
          .selectFrom("memberships")
          .innerJoin("users", "users.id", "memberships.userId")
          .select(["users.id", "name", "role", "users.orgId as serviceOf"])
          .where("memberships.orgId", "=", orgId);
        return readPage(
          query,
          ["users.id", "asc"],
          page,
          ({ serviceOf, ...row }): Member => ({ ...row, kind: serviceOf ? "service" : "person" }),
        );
      }),

    audit: (id: string, page: PageQuery) => caller.inOrg(id, "audit.read", (tx, orgId) => listAudit(tx, orgId, page)),
    events: (id: string, page: PageQuery) => caller.inOrg(id, "org.read", (tx, orgId) => listEvents(tx, orgId, page)),
    installationAudit: (page: PageQuery) => caller.asOperator((tx) => listAudit(tx, "installation", page)),
    installationEvents: (page: PageQuery) => caller.asOperator((tx) => listEvents(tx, "installation", page)),
  };
}
