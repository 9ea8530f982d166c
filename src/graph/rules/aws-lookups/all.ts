import acm from "./acm.hcl";
import apiGateway from "./api-gateway.hcl";
import apiGatewayV2 from "./api-gateway-v2.hcl";
import applicationAutoscaling from "./application-autoscaling.hcl";
import athena from "./athena.hcl";
import autoscaling from "./autoscaling.hcl";
import backup from "./backup.hcl";
import cloudfront from "./cloudfront.hcl";
import cloudtrail from "./cloudtrail.hcl";
import cloudwatch from "./cloudwatch.hcl";
import cloudwatchLogs from "./cloudwatch-logs.hcl";
import docdb from "./docdb.hcl";
import dynamodb from "./dynamodb.hcl";
import ec2 from "./ec2.hcl";
import ec2ByTags from "./ec2-by-tags.hcl";
import ecr from "./ecr.hcl";
import ecs from "./ecs.hcl";
import efs from "./efs.hcl";
import eks from "./eks.hcl";
import elasticache from "./elasticache.hcl";
import eventbridge from "./eventbridge.hcl";
import glue from "./glue.hcl";
import iam from "./iam.hcl";
import kinesis from "./kinesis.hcl";
import kms from "./kms.hcl";
import lambda from "./lambda.hcl";
import loadBalancing from "./load-balancing.hcl";
import memorydb from "./memorydb.hcl";
import opensearch from "./opensearch.hcl";
import rds from "./rds.hcl";
import redshift from "./redshift.hcl";
import route53 from "./route53.hcl";
import s3 from "./s3.hcl";
import secretsmanager from "./secretsmanager.hcl";
import securityGroups from "./security-groups.hcl";
import serviceDiscovery from "./service-discovery.hcl";
import sns from "./sns.hcl";
import sqs from "./sqs.hcl";
import ssm from "./ssm.hcl";
import stepFunctions from "./step-functions.hcl";
import transitGateway from "./transit-gateway.hcl";
import vpc from "./vpc.hcl";
import vpcDefaults from "./vpc-defaults.hcl";
import vpcEndpoints from "./vpc-endpoints.hcl";
import vpcLinks from "./vpc-links.hcl";
import waf from "./waf.hcl";

export const AWS_LOOKUPS: readonly string[] = [
  acm,
  apiGateway,
  apiGatewayV2,
  applicationAutoscaling,
  athena,
  autoscaling,
  backup,
  cloudfront,
  cloudtrail,
  cloudwatch,
  cloudwatchLogs,
  docdb,
  dynamodb,
  ec2,
  ec2ByTags,
  ecr,
  ecs,
  efs,
  eks,
  elasticache,
  eventbridge,
  glue,
  iam,
  kinesis,
  kms,
  lambda,
  loadBalancing,
  memorydb,
  opensearch,
  rds,
  redshift,
  route53,
  s3,
  secretsmanager,
  securityGroups,
  serviceDiscovery,
  sns,
  sqs,
  ssm,
  stepFunctions,
  transitGateway,
  vpc,
  vpcDefaults,
  vpcEndpoints,
  vpcLinks,
  waf,
];
