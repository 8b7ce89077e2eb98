import { createPrivateKey, createPublicKey, sign, verify } from "node:crypto";
import type { Checkpoint, Scope } from "@paddock/contract";
import type { Database, Tx } from "@paddock/db";
import { emitEvent } from "@paddock/events";
import { keysOf } from "./chain.ts";

/** What comes before an Ed25519 seed in PKCS #8. */
const seedHeader = Buffer.from("302e020100300506032b657004220420", "hex");

const signingKey = (tx: Tx) =>
  createPrivateKey({ key: Buffer.concat([seedHeader, keysOf(tx).checkpoints]), format: "der", type: "pkcs8" });

const signedText = ({ orgId, sequence, hash, at }: Omit<Checkpoint, "publicKey" | "signature">) =>
  Buffer.from(["paddock audit", orgId, sequence, hash, at].join("\n"));

/** Of the latest entry, if the log has a chained one. */
export async function makeCheckpoint(tx: Tx, orgId: Scope): Promise<Checkpoint | undefined> {
  const head = await tx.selectFrom("auditHeads").selectAll().where("orgId", "=", orgId).executeTakeFirst();
  if (!head?.hash) return undefined;
  const key = signingKey(tx);
  const facts = {
    orgId,
    sequence: Number(head.sequence),
    hash: head.hash.toString("hex"),
    at: new Date().toISOString(),
  };
  const publicKey = createPublicKey(key).export({ type: "spki", format: "der" }).toString("base64");
  return { ...facts, publicKey, signature: sign(null, signedText(facts), key).toString("base64") };
}

export const isOurs = (tx: Tx, checkpoint: Checkpoint) =>
  verify(null, signedText(checkpoint), signingKey(tx), Buffer.from(checkpoint.signature, "base64"));

/** One event a day for each log that has grown, so that a webhook can keep checkpoints elsewhere. */
export async function publishCheckpoints(database: Database): Promise<void> {
  const grown = await database.system
    .selectFrom("auditHeads")
    .innerJoin("auditEntries", (join) =>
      join
        .onRef("auditEntries.orgId", "=", "auditHeads.orgId")
        .onRef("auditEntries.sequence", "=", "auditHeads.sequence"),
    )
    .select("auditHeads.orgId")
    .where("at", ">", new Date(Date.now() - 2 * 86_400_000))
    .execute();
  for (const { orgId } of grown) {
    await database.asSystem(async (tx) => {
      const checkpoint = await makeCheckpoint(tx, orgId);
      if (checkpoint) await emitEvent(tx, orgId, "audit.checkpoint", checkpoint, checkpoint.at.slice(0, 10));
    });
  }
}
