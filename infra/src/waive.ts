import { Validations } from "aws-cdk-lib";
import type { IConstruct } from "constructs";

/** Accepts one of cdk-nag's findings, for one construct. */
export const waive = (scope: IConstruct, rule: string, reason: string) =>
  Validations.of(scope).acknowledge({ id: `AwsSolutions-${rule}`, reason });
