import { type AgentVersions, agentCommand, chooseModel, presets, versionOf } from "@paddock/agents";
import {
  type Agent,
  AgentName,
  limits,
  microsPerCredit,
  type NewSession,
  PaddockError,
  parseCredits,
  smallest,
} from "@paddock/contract";
import type { Tx } from "@paddock/db";
import { type Caller, readOrgPolicy } from "@paddock/identity";
import { type Room, roomOf } from "@paddock/ledger";
import { readShelf } from "@paddock/providers";
import { policyOf } from "../policy.ts";
import type { WorkspaceRecord } from "../records.ts";

const fullHold = BigInt(limits.creditsPerRequest) * microsPerCredit;

function noProvider(name: AgentName, wanted: string | undefined): string {
  const { title, models } = presets[name];
  const protocols = models.map(([protocol]) => protocol).join(" or ");
  return wanted
    ? `No ${protocols} provider has a price for ${wanted}. The operator can set one with: agent cloud price set`
    : `${title} needs an ${protocols} provider, and there is none. The operator can add one with: agent cloud provider set ${models[0]?.[0]}`;
}

function noCredit({ micros, budgetName }: Room): string | null {
  if (micros >= microsPerCredit) return null;
  return budgetName
    ? `The budget "${budgetName}" has less than a credit left. See: agent cloud budget list`
    : "The organization has less than a credit left. The operator can grant more with: agent cloud credit grant CREDITS";
}

/** Refuses an agent that could not make its first call. */
export async function planAgent(
  tx: Tx,
  workspace: WorkspaceRecord,
  request: NewSession & { agent: AgentName },
  versions: AgentVersions,
) {
  const { agent, budget } = request;
  const model = chooseModel(agent, await readShelf(tx), request.model);
  if (!model) throw new PaddockError("wrong_state", noProvider(agent, request.model));
  const room = await roomOf(tx, workspace.orgId, workspace.ownerId, workspace.id);
  const lack = noCredit(room);
  if (lack) throw new PaddockError("out_of_credit", lack);
  const cap = policyOf(workspace, await readOrgPolicy(tx, workspace.orgId)).requestCap.value;
  // With search on, every call may need the full hold, so there must be as much again to spend.
  const spendable = budget ? smallest(room.micros, parseCredits(budget)) : room.micros;
  const maySearch = room.mayBeUnbounded && cap === fullHold && spendable >= 2n * fullHold;
  return agentCommand(agent, { ...request, version: versionOf(agent, versions), model, maySearch });
}

export const listAgents = (caller: Caller, id: string, wanted: string | undefined, versions: AgentVersions) =>
  caller.inOrg(id, "org.read", async (tx, orgId) => {
    const shelf = await readShelf(tx);
    const lack = noCredit(await roomOf(tx, orgId, caller.actor.userId));
    return AgentName.options.map((name): Agent => {
      const model = chooseModel(name, shelf, wanted)?.id ?? null;
      const obstacle = model ? lack : noProvider(name, wanted);
      return { name, title: presets[name].title, version: versionOf(name, versions), model, obstacle };
    });
  });
