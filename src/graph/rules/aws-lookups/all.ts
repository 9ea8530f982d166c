import securityGroups from "./security-groups.hcl";

export const AWS_LOOKUPS: readonly string[] = [securityGroups];
