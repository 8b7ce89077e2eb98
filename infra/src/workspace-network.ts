import * as ec2 from "aws-cdk-lib/aws-ec2";
import * as route53 from "aws-cdk-lib/aws-route53";
import { InterfaceVpcEndpointTarget } from "aws-cdk-lib/aws-route53-targets";
import * as resolver from "aws-cdk-lib/aws-route53resolver";
import { Construct } from "constructs";
import { ports } from "./ports.ts";
import { waive } from "./waive.ts";

/** A VPC with no route out, in which a machine can reach one thing and resolve one name: the gateway's. */
export class WorkspaceNetwork extends Construct {
  readonly subnets: ec2.ISubnet[];
  readonly group: ec2.SecurityGroup;
  readonly #vpc: ec2.Vpc;

  constructor(scope: Construct, id: string, gateway: { domain: string; serviceName: string }) {
    super(scope, id);
    const subnetType = ec2.SubnetType.PRIVATE_ISOLATED;
    const vpc = new ec2.Vpc(this, "Vpc", {
      ipAddresses: ec2.IpAddresses.cidr("10.64.0.0/16"),
      maxAzs: 2,
      subnetConfiguration: [
        { name: "machines", subnetType, cidrMask: 18 },
        { name: "endpoint", subnetType, cidrMask: 28 },
      ],
      flowLogs: { rejected: { trafficType: ec2.FlowLogTrafficType.REJECT } },
    });
    this.#vpc = vpc;
    this.subnets = vpc.selectSubnets({ subnetGroupName: "machines" }).subnets;

    // One group serves every machine. Having no ingress is what keeps them apart.
    this.group = new ec2.SecurityGroup(this, "Machines", { vpc, allowAllOutbound: false });
    const endpointGroup = new ec2.SecurityGroup(this, "EndpointGroup", { vpc, allowAllOutbound: false });
    this.group.connections.allowTo(endpointGroup, ec2.Port.tcp(ports.https), "The gateway");
    const endpoint = new ec2.InterfaceVpcEndpoint(this, "Endpoint", {
      vpc,
      service: new ec2.InterfaceVpcEndpointService(gateway.serviceName, ports.https),
      subnets: { subnetGroupName: "endpoint" },
      securityGroups: [endpointGroup],
      open: false,
    });

    const zone = new route53.PrivateHostedZone(this, "Zone", { vpc, zoneName: gateway.domain });
    const target = route53.RecordTarget.fromAlias(new InterfaceVpcEndpointTarget(endpoint));
    new route53.ARecord(this, "Gateway", { zone, target });
    this.#limitPackets();
    this.#limitNames(gateway.domain);
  }

  /** A second fence, should someone add a route or widen the group. It keeps no state, so replies need a rule. */
  #limitPackets(): void {
    const acl = new ec2.NetworkAcl(this, "Acl", { vpc: this.#vpc, subnetSelection: { subnets: this.subnets } });
    waive(acl, "VPC3", "It adds to the security groups, and replaces none.");
    for (const [index, subnet] of this.#vpc.selectSubnets({ subnetGroupName: "endpoint" }).subnets.entries()) {
      const rule = { cidr: ec2.AclCidr.ipv4(subnet.ipv4CidrBlock), ruleNumber: 100 + index };
      const [request, reply] = [ec2.AclTraffic.tcpPort(ports.https), ec2.AclTraffic.tcpPortRange(1024, 65_535)];
      acl.addEntry(`Out${index}`, { ...rule, direction: ec2.TrafficDirection.EGRESS, traffic: request });
      acl.addEntry(`Back${index}`, { ...rule, direction: ec2.TrafficDirection.INGRESS, traffic: reply });
    }
  }

  /** Neither groups nor ACLs filter Amazon's resolver, and a query can carry data out. */
  #limitNames(domain: string): void {
    const list = (name: string, domains: string[]) =>
      new resolver.CfnFirewallDomainList(this, name, { domains }).attrId;
    const rules = new resolver.CfnFirewallRuleGroup(this, "Names", {
      firewallRules: [
        { priority: 1, action: "ALLOW", firewallDomainListId: list("GatewayName", [domain]) },
        { priority: 2, action: "BLOCK", blockResponse: "NXDOMAIN", firewallDomainListId: list("EveryName", ["*"]) },
      ],
    });
    new resolver.CfnFirewallRuleGroupAssociation(this, "NamesInVpc", {
      firewallRuleGroupId: rules.attrId,
      vpcId: this.#vpc.vpcId,
      priority: 101,
    });
  }
}
