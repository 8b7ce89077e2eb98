import { type AuditVerdict, type Checkpoint, PaddockError, type Scope } from "@paddock/contract";
import type { Tx } from "@paddock/db";
import { entriesOf, linkOf, origin } from "./chain.ts";
import { isOurs } from "./checkpoints.ts";

const mostFaults = 100;

/** After a fault it goes on from the stored hash, so that each is found where it is. */
export async function verifyAudit(tx: Tx, orgId: Scope, checkpoint?: Checkpoint): Promise<AuditVerdict> {
  if (checkpoint && (checkpoint.orgId !== orgId || !isOurs(tx, checkpoint)))
    throw new PaddockError(
      "invalid_request",
      "checkpoint: was not signed by this installation for this log, or has been changed.",
    );
  const faults: AuditVerdict["faults"] = [];
  const fault = (sequence: number, problem: string) => faults.length < mostFaults && faults.push({ sequence, problem });
  // Read first: entries that are written meanwhile only make the log longer.
  const head = await tx.selectFrom("auditHeads").select("sequence").where("orgId", "=", orgId).executeTakeFirst();
  let [previous, last, entries, unchained] = [origin, 0, 0, 0];
  for await (const entry of entriesOf(tx, orgId)) {
    const sequence = Number(entry.sequence);
    const link = linkOf(tx, previous, entry);
    const isOld = !entry.hash && unchained === entries && entry.tokenId === null;
    const missing = sequence - last - 1;
    if (missing > 0) fault(last + 1, missing === 1 ? "was removed" : `and the ${missing - 1} after it were removed`);
    else if (!isOld && !entry.hash?.equals(link))
      fault(sequence, unchained > 0 && unchained === entries ? "or one before it was edited" : "was edited or moved");
    previous = entry.hash ?? link;
    if (sequence === checkpoint?.sequence && (isOld || previous.toString("hex") !== checkpoint.hash))
      fault(sequence, "is not the entry that the checkpoint was made of");
    [last, entries, unchained] = [sequence, entries + 1, unchained + Number(isOld)];
  }
  const known = Math.max(Number(head?.sequence ?? 0), checkpoint?.sequence ?? 0);
  if (last < known) fault(last + 1, `and all after it were cut off; the log had ${known} entries`);
  return { intact: faults.length === 0, entries, unchained, faults };
}
