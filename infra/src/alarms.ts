import { Duration } from "aws-cdk-lib";
import { Alarm, ComparisonOperator, Metric, TreatMissingData } from "aws-cdk-lib/aws-cloudwatch";
import { SnsAction } from "aws-cdk-lib/aws-cloudwatch-actions";
import { HttpCodeElb, HttpCodeTarget } from "aws-cdk-lib/aws-elasticloadbalancingv2";
import { PolicyStatement, ServicePrincipal } from "aws-cdk-lib/aws-iam";
import { Key } from "aws-cdk-lib/aws-kms";
import { FilterPattern, type IFilterPattern } from "aws-cdk-lib/aws-logs";
import { Topic } from "aws-cdk-lib/aws-sns";
import { EmailSubscription } from "aws-cdk-lib/aws-sns-subscriptions";
import { Construct } from "constructs";
import type { Balancers } from "./balancers.ts";
import type { Services } from "./services.ts";
import type { Stores } from "./stores.ts";

/** Mails the operator. Each alarm looks at five minutes. */
export class Alarms extends Construct {
  readonly #topic: Topic;

  constructor(
    scope: Construct,
    id: string,
    email: string,
    watched: { services: Services; stores: Stores; balancers: Balancers },
  ) {
    super(scope, id);
    const { services, stores, balancers } = watched;
    // CloudWatch cannot publish under the key that AWS manages for SNS.
    const masterKey = new Key(this, "Key", { enableKeyRotation: true, description: "Paddock's alarms" });
    const cloudWatch = new ServicePrincipal("cloudwatch.amazonaws.com");
    masterKey.grant(cloudWatch, "kms:Decrypt", "kms:GenerateDataKey");
    this.#topic = new Topic(this, "Topic", { masterKey, enforceSSL: true });
    // A topic with a policy of its own has lost the default one, which let alarms publish.
    this.#topic.addToResourcePolicy(
      new PolicyStatement({
        principals: [cloudWatch],
        actions: ["sns:Publish"],
        resources: [this.#topic.topicArn],
        conditions: { StringEquals: { "aws:SourceAccount": this.#topic.stack.account } },
      }),
    );
    this.#topic.addSubscription(new EmailSubscription(email));

    for (const [name, { serviceName }] of Object.entries(services.running)) {
      const dimensionsMap = { ClusterName: services.cluster.clusterName, ServiceName: serviceName };
      const tasks = new Metric({ namespace: "ECS/ContainerInsights", metricName: "RunningTaskCount", dimensionsMap });
      this.#below(`${name}Tasks`, `The ${name} has lost a replica`, tasks, 2);
    }
    const { metrics } = balancers.api;
    this.#above(
      "ApiErrors",
      "The API is failing requests",
      metrics.httpCodeTarget(HttpCodeTarget.TARGET_5XX_COUNT),
      25,
    );
    this.#above(
      "ApiUnreachable",
      "The balancer cannot reach the API",
      metrics.httpCodeElb(HttpCodeElb.ELB_5XX_COUNT),
      25,
    );
    this.#below("Gateways", "No gateway takes tunnels", balancers.gatewayTargets.metrics.healthyHostCount(), 1);
    this.#above("PostgresCpu", "Postgres is short of CPU", stores.postgres.metricCPUUtilization(), 80);
    this.#below("PostgresSpace", "Postgres is short of space", stores.postgres.metricFreeStorageSpace(), 4 * 2 ** 30);
    const memory = new Metric({
      namespace: "AWS/ElastiCache",
      metricName: "DatabaseMemoryUsagePercentage",
      dimensionsMap: { CacheClusterId: `${stores.redis.ref}-001` },
    });
    this.#above("RedisMemory", "Redis is nearly full, and evicts nothing", memory, 80);

    const logged = (metricName: string, filterPattern: IFilterPattern) =>
      services.logs
        .addMetricFilter(metricName, { metricNamespace: "Paddock", metricName, filterPattern })
        .metric({ statistic: "Sum" });
    this.#above(
      "Errors",
      "A service logged an error",
      logged("Errors", FilterPattern.stringValue("$.level", "=", "error")),
      0,
    );
    this.#above(
      "Ec2",
      "Calls to EC2 are failing or throttled",
      logged("Ec2Failures", FilterPattern.exists("$.ec2Error")),
      10,
    );
    this.#above(
      "Kms",
      "The root key cannot be used",
      logged("KmsFailures", FilterPattern.allTerms("KMS", "root key")),
      0,
    );
  }

  #above(id: string, text: string, metric: Metric, threshold: number): void {
    this.#add(id, text, metric, threshold, ComparisonOperator.GREATER_THAN_THRESHOLD, TreatMissingData.NOT_BREACHING);
  }

  #below(id: string, text: string, metric: Metric, threshold: number): void {
    this.#add(id, text, metric, threshold, ComparisonOperator.LESS_THAN_THRESHOLD, TreatMissingData.BREACHING);
  }

  #add(
    id: string,
    alarmDescription: string,
    metric: Metric,
    threshold: number,
    comparisonOperator: ComparisonOperator,
    treatMissingData: TreatMissingData,
  ): void {
    new Alarm(this, id, {
      metric: metric.with({ period: Duration.minutes(5) }),
      evaluationPeriods: 1,
      ...{ alarmDescription, threshold, comparisonOperator, treatMissingData },
    }).addAlarmAction(new SnsAction(this.#topic));
  }
}
