import { costOfTokens, type HoldId, limits, type Micros, type OrgId, smallest, tokensFor } from "@paddock/contract";

interface Hold {
  id: HoldId;
  orgId: OrgId;
  amount: Micros;
  inputTokens: number;
  inputCost: Micros;
  outputPrice: Micros;
}

/**
 * The charge for a call whose usage never came: the bound on its input, plus the greater of the output seen and
 * what a fast model writes in the time that passed, up to the hold. Hidden reasoning is why time counts.
 */
export function estimateCharge(hold: Hold, call: { elapsedMs: number; outputTokensSeen: number }) {
  const byTime = Math.ceil((call.elapsedMs * limits.estimatedTokensPerSecond) / 1000);
  const affordable = tokensFor(hold.amount - hold.inputCost, hold.outputPrice);
  const outputTokens = Math.min(Math.max(byTime, call.outputTokensSeen), affordable);
  return {
    id: hold.id,
    orgId: hold.orgId,
    billable: true,
    estimated: true,
    cost: smallest(hold.amount, hold.inputCost + costOfTokens(outputTokens, hold.outputPrice)),
    inputTokens: hold.inputTokens,
    cacheReadTokens: 0,
    cacheWriteTokens: 0,
    outputTokens,
    searches: 0,
  };
}
