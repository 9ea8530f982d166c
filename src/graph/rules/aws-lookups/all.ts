import acm from "./acm.hcl";
import athena from "./athena.hcl";
import autoscaling from "./autoscaling.hcl";
import backup from "./backup.hcl";
import docdb from "./docdb.hcl";
import dynamodb from "./dynamodb.hcl";
import ec2 from "./ec2.hcl";
import ec2ByTags from "./ec2-by-tags.hcl";
import efs from "./efs.hcl";
import elasticache from "./elasticache.hcl";
import glue from "./glue.hcl";
import iam from "./iam.hcl";
import kms from "./kms.hcl";
import loadBalancing from "./load-balancing.hcl";
import memorydb from "./memorydb.hcl";
import opensearch from "./opensearch.hcl";
import rds from "./rds.hcl";
import redshift from "./redshift.hcl";
import s3 from "./s3.hcl";
import secretsmanager from "./secretsmanager.hcl";
import securityGroups from "./security-groups.hcl";
import ssm from "./ssm.hcl";
import transitGateway from "./transit-gateway.hcl";
import vpc from "./vpc.hcl";
import vpcDefaults from "./vpc-defaults.hcl";
import vpcEndpoints from "./vpc-endpoints.hcl";
import vpcLinks from "./vpc-links.hcl";

export const AWS_LOOKUPS: readonly string[] = [
  acm,
  athena,
  autoscaling,
  backup,
  docdb,
  dynamodb,
  ec2,
  ec2ByTags,
  efs,
  elasticache,
  glue,
  iam,
  kms,
  loadBalancing,
  memorydb,
  opensearch,
  rds,
  redshift,
  s3,
  secretsmanager,
  securityGroups,
  ssm,
  transitGateway,
  vpc,
  vpcDefaults,
  vpcEndpoints,
  vpcLinks,
];
