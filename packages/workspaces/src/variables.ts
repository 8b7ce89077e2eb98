import { checkVariable, checkVariableName, limits, notFound, PaddockError, type Variable } from "@paddock/contract";
import { type Db, now, sql, type Tx } from "@paddock/db";
import type { Caller } from "@paddock/identity";
import type { Place, Vault } from "@paddock/vault";
import { lockWorkspace, type Owner, type WorkspaceRecord, withWorkspace, wrongState } from "./records.ts";

export type Variables = [name: string, value: string][];

const placeOf = ({ orgId, id }: Owner, name: string): Place => [orgId, id, "variable", name];
const bytesOf = (name: string, value: string) => Buffer.byteLength(`${name}=${value}\0`);

/** Checks new variables, alone and together with the others that the workspace has. */
export function checkVariables(variables: Variables, others: { bytes: number }[]): void {
  let count = others.length;
  let total = others.reduce((sum, { bytes }) => sum + bytes, 0);
  for (const [name, value] of variables) {
    checkVariable(name, value);
    total += bytesOf(name, value);
    if (++count > limits.variablesPerWorkspace) {
      throw new PaddockError(
        "invalid_request",
        `${name} is one too many: a workspace can have ${limits.variablesPerWorkspace} variables.`,
      );
    }
    if (total > limits.variablesTotalBytes) {
      throw new PaddockError(
        "invalid_request",
        `With ${name}, the variables total ${total} bytes; the limit is ${limits.variablesTotalBytes}.`,
      );
    }
  }
}

export async function storeVariables(tx: Tx, vault: Vault, owner: Owner, variables: Variables): Promise<void> {
  if (variables.length === 0) return;
  const rows = [];
  for (const [name, value] of variables) {
    const sealedValue = await vault.seal(tx, placeOf(owner, name), value);
    rows.push({ orgId: owner.orgId, workspaceId: owner.id, name, sealedValue, bytes: bytesOf(name, value) });
  }
  await tx
    .insertInto("variables")
    .values(rows)
    .onConflict((conflict) =>
      conflict
        .columns(["workspaceId", "name"])
        .doUpdateSet({ sealedValue: sql`excluded.sealed_value`, bytes: sql`excluded.bytes`, updatedAt: now }),
    )
    .execute();
}

/** For delivery to the guest. Nothing else reads a value. */
export async function openVariables(db: Db, vault: Vault, owner: Owner): Promise<Variables> {
  const variables: Variables = [];
  for (const { name, sealedValue } of await db
    .selectFrom("variables")
    .selectAll()
    .where("workspaceId", "=", owner.id)
    .execute()) {
    variables.push([name, await vault.unseal(db, placeOf(owner, name), sealedValue)]);
  }
  return variables;
}

function requireStopped(record: WorkspaceRecord): void {
  if (record.desired === "deleted") throw wrongState(record, "Its variables go with it.");
  if (record.desired === "running")
    throw wrongState(record, `Variables are delivered at start, so stop it first: agent cloud stop ${record.name}`);
}

export function variableOperations(caller: Caller, vault: Vault) {
  const whileLocked = (id: string, work: (tx: Tx, record: WorkspaceRecord) => Promise<void>) =>
    withWorkspace(caller, id, "workspace.use", async (tx, found) => work(tx, await lockWorkspace(tx, found)));

  return {
    list: (id: string) =>
      withWorkspace(caller, id, "workspace.read", async (tx, record): Promise<Variable[]> => {
        const rows = await tx
          .selectFrom("variables")
          .select(["name", "updatedAt"])
          .where("workspaceId", "=", record.id)
          .orderBy("name")
          .execute();
        return rows.map(({ name, updatedAt }) => ({ name, updatedAt: updatedAt.toISOString() }));
      }),

    /** Sets all of them or none. */
    async set(id: string, variables: Variables): Promise<Variable[]> {
      checkVariables(variables, []);
      const names = variables.map(([name]) => name);
      await whileLocked(id, async (tx, record) => {
        const existing = await tx
          .selectFrom("variables")
          .select(["name", "bytes"])
          .where("workspaceId", "=", record.id)
          .execute();
        checkVariables(
          variables,
          existing.filter(({ name }) => !names.includes(name)),
        );
        const secrets = await tx.selectFrom("secrets").select("name").where("workspaceId", "=", record.id).execute();
        const taken = secrets.find(({ name }) => names.includes(name));
        if (taken)
          throw new PaddockError(
            "name_taken",
            `${taken.name} is a brokered secret of this workspace; unset that to use its name.`,
          );
        // Last, so that nobody stops a workspace for a change that would then be refused.
        requireStopped(record);
        await storeVariables(tx, vault, record, variables);
        await caller.audit(tx, record.orgId, "variable.set", record.id, { names });
      });
      return names.map((name) => ({ name, updatedAt: new Date().toISOString() }));
    },

    async unset(id: string, name: string): Promise<void> {
      checkVariableName(name);
      await whileLocked(id, async (tx, record) => {
        requireStopped(record);
        const { numDeletedRows } = await tx
          .deleteFrom("variables")
          .where("workspaceId", "=", record.id)
          .where("name", "=", name)
          .executeTakeFirstOrThrow();
        if (numDeletedRows === 0n) throw notFound("variable");
        await caller.audit(tx, record.orgId, "variable.unset", record.id, { name });
      });
    },
  };
}
