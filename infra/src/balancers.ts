import { Duration, Stack } from "aws-cdk-lib";
import * as ec2 from "aws-cdk-lib/aws-ec2";
import * as elb from "aws-cdk-lib/aws-elasticloadbalancingv2";
import { AccountPrincipal } from "aws-cdk-lib/aws-iam";
import { Construct } from "constructs";
import type { ControlNetwork } from "./control-network.ts";
import { ports } from "./ports.ts";
import { waive } from "./waive.ts";

/** The most that a balancer allows. An exec may be silent for an hour. */
const idleTimeout = Duration.seconds(4000);

/** Ends TLS for the API, which faces the internet, and for the gateway, which only PrivateLink reaches. */
export class Balancers extends Construct {
  readonly api: elb.ApplicationLoadBalancer;
  readonly apiTargets: elb.ApplicationTargetGroup;
  readonly gatewayTargets: elb.NetworkTargetGroup;
  readonly gatewayServiceName: string;

  constructor(scope: Construct, id: string, network: ControlNetwork, certificateArn: string) {
    super(scope, id);
    const { vpc, groups } = network;
    const tls = {
      port: ports.https,
      certificates: [elb.ListenerCertificate.fromArn(certificateArn)],
      sslPolicy: elb.SslPolicy.RECOMMENDED_TLS,
    };
    const health = { interval: Duration.seconds(10), healthyThresholdCount: 2 };

    const front = network.group("front");
    this.api = new elb.ApplicationLoadBalancer(this, "Api", {
      vpc,
      internetFacing: true,
      securityGroup: front,
      idleTimeout,
      dropInvalidHeaderFields: true,
    });
    this.apiTargets = new elb.ApplicationTargetGroup(this, "ApiTargets", {
      vpc,
      port: ports.api,
      protocol: elb.ApplicationProtocol.HTTP,
      targetType: elb.TargetType.IP,
      // Not /readyz: ECS replaces a task that fails this, which would not bring a database back.
      healthCheck: { ...health, path: "/healthz" },
      deregistrationDelay: Duration.minutes(5),
    });
    this.api.addListener("Https", { ...tls, defaultTargetGroups: [this.apiTargets] });

    const link = network.group("link");
    link.connections.allowTo(groups.gateway, ec2.Port.tcp(ports.guests), "Tunnels");
    const gateway = new elb.NetworkLoadBalancer(this, "Gateway", {
      vpc,
      vpcSubnets: { subnetGroupName: "services" },
      crossZoneEnabled: true,
      // The group has no ingress, and what comes by PrivateLink alone is exempt from it.
      securityGroups: [link],
      enforceSecurityGroupInboundRulesOnPrivateLinkTraffic: false,
    });
    this.gatewayTargets = new elb.NetworkTargetGroup(this, "GatewayTargets", {
      vpc,
      port: ports.guests,
      protocol: elb.Protocol.TCP,
      targetType: elb.TargetType.IP,
      healthCheck: { ...health, protocol: elb.Protocol.HTTP, path: "/healthz" },
      deregistrationDelay: Duration.minutes(5),
    });
    gateway.addListener("Tls", { ...tls, protocol: elb.Protocol.TLS, defaultTargetGroups: [this.gatewayTargets] });
    this.gatewayServiceName = new ec2.VpcEndpointService(this, "GatewayService", {
      vpcEndpointServiceLoadBalancers: [gateway],
      acceptanceRequired: false,
      allowedPrincipals: [new AccountPrincipal(Stack.of(this).account)],
    }).vpcEndpointServiceName;

    waive(front, "EC23", "The API is public. It takes only HTTPS, and every operation needs a token.");
    waive(this.api, "ELB2", "Access logs would keep URLs, and sign-in links and attach tickets are secrets in URLs.");
    waive(gateway, "ELB2", "It carries only tunnels, whose runs and connections Paddock records itself.");
  }
}
