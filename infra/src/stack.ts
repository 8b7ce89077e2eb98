import { type App, CfnOutput, RemovalPolicy, Stack } from "aws-cdk-lib";
import { Key } from "aws-cdk-lib/aws-kms";
import { Alarms } from "./alarms.ts";
import { Balancers } from "./balancers.ts";
import { ControlNetwork } from "./control-network.ts";
import type { Deployment } from "./deployment.ts";
import { Services } from "./services.ts";
import { Stores } from "./stores.ts";
import { WorkspaceNetwork } from "./workspace-network.ts";

export class PaddockStack extends Stack {
  constructor(app: App, id: string, deployment: Deployment) {
    // With no account named, zones are chosen at deployment instead of being looked up.
    super(app, id, { env: { region: deployment.region }, terminationProtection: true });
    // Kept when the stack goes, as volumes and database snapshots are.
    const key = (name: string, description: string) =>
      new Key(this, name, { description, enableKeyRotation: true, removalPolicy: RemovalPolicy.RETAIN });

    const network = new ControlNetwork(this, "Control");
    const stores = new Stores(this, "Stores", network);
    const balancers = new Balancers(this, "Balancers", network, deployment.certificateArn);
    const gateway = { domain: deployment.gatewayDomain, serviceName: balancers.gatewayServiceName };
    const resources = {
      secretsKey: key("SecretsKey", "Wraps Paddock's data keys"),
      diskKey: key("DiskKey", "Encrypts Paddock's volumes"),
      workspaces: new WorkspaceNetwork(this, "Workspaces", gateway),
      guestImageIds: [deployment.guestImageId, deployment.formerGuestImageId].filter((id) => id !== undefined),
    };
    const services = new Services(this, "Services", { deployment, network, stores, balancers, resources });
    new Alarms(this, "Alarms", deployment.alarmEmail, { services, stores, balancers });

    const subnets = network.vpc.selectSubnets({ subnetGroupName: "services" }).subnetIds.join(",");
    const outputs = {
      ApiAddress: balancers.api.loadBalancerDnsName,
      Cluster: services.cluster.clusterName,
      LogGroup: services.logs.logGroupName,
      OperatorTask: services.operatorTask.taskDefinitionArn,
      WorkerTask: services.running.worker.taskDefinition.taskDefinitionArn,
      TaskNetwork: `awsvpcConfiguration={subnets=[${subnets}],securityGroups=[${network.groups.operator.securityGroupId}]}`,
    };
    for (const [name, value] of Object.entries(outputs)) new CfnOutput(this, name, { value });
  }
}
