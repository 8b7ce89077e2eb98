import {
  type Egress,
  type Isolation,
  limits,
  type Micros,
  microsPerCredit,
  type Policy,
  parseCredits,
} from "@paddock/contract";

export type Level = "operator" | "organization" | "workspace";

/** A rule's value and the level that set it, so that a refusal can say where to look. */
export interface Rule<T> {
  value: T;
  level: Level;
}

export interface EffectivePolicy {
  maxRunningWorkspaces: Rule<number>;
  requireIsolation: Rule<Isolation>;
  requestCap: Rule<Micros>;
  /** A host must pass each of these. */
  egress: Rule<Egress>[];
}

export function effectivePolicy(operator: Policy, organization: Policy, workspace: Policy): EffectivePolicy {
  const levels = Object.entries({ operator, organization, workspace }) as [Level, Policy][];

  function tightest<T>(
    ceiling: T,
    read: (policy: Policy) => T | null | undefined,
    looseness: (value: T) => number | bigint,
  ) {
    let rule: Rule<T> = { value: ceiling, level: "operator" };
    for (const [level, policy] of levels) {
      const value = read(policy);
      if (value != null && looseness(value) < looseness(rule.value)) rule = { value, level };
    }
    return rule;
  }

  return {
    maxRunningWorkspaces: tightest<number>(
      limits.runningWorkspacesPerOrg,
      (policy) => policy.maxRunningWorkspaces,
      Number,
    ),
    requireIsolation: tightest<Isolation>(
      "sandbox",
      (policy) => policy.requireIsolation,
      (kind) => (kind === "vm" ? 0 : 1),
    ),
    requestCap: tightest(
      BigInt(limits.creditsPerRequest) * microsPerCredit,
      ({ maxCreditsPerRequest }) => (maxCreditsPerRequest ? parseCredits(maxCreditsPerRequest) : null),
      BigInt,
    ),
    egress: levels.flatMap(([level, { egress }]) => (egress ? [{ level, value: egress }] : [])),
  };
}
