/** Paddock on AWS, as one stack. It looks nothing up in an account, so it can be synthesized and checked offline. */
import { App, Validations } from "aws-cdk-lib";
import { AwsSolutionsChecks } from "cdk-nag";
import { readDeployment } from "./deployment.ts";
import { PaddockStack } from "./stack.ts";

try {
  const app = new App({ autoSynth: false });
  new PaddockStack(app, "Paddock", readDeployment(app));
  Validations.of(app).addPlugins(new AwsSolutionsChecks(app));
  app.synth();
} catch (error) {
  console.error((error as Error).message);
  process.exitCode = 1;
}
