import autoscaling from "./autoscaling.hcl";
import ec2 from "./ec2.hcl";
import ec2ByTags from "./ec2-by-tags.hcl";
import loadBalancing from "./load-balancing.hcl";
import securityGroups from "./security-groups.hcl";
import transitGateway from "./transit-gateway.hcl";
import vpc from "./vpc.hcl";
import vpcDefaults from "./vpc-defaults.hcl";
import vpcEndpoints from "./vpc-endpoints.hcl";
import vpcLinks from "./vpc-links.hcl";

export const AWS_LOOKUPS: readonly string[] = [
  autoscaling,
  ec2,
  ec2ByTags,
  loadBalancing,
  securityGroups,
  transitGateway,
  vpc,
  vpcDefaults,
  vpcEndpoints,
  vpcLinks,
];
