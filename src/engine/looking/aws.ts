// What every rule for the AWS provider would otherwise have to say, and none may forget.
import { emptyValue } from "../../providers/block-schema.js";
import { attributeOf } from "../../providers/shape.js";
import { hasErrors } from "../../syntax/diagnostic.js";
import type { Value } from "../../values/value.js";
import type { ObjectAccess } from "../resources/instance.js";

const AWS = "registry.terraform.io/hashicorp/aws";
const REGION_SUFFIX = /@[a-z]{2,4}(?:-[a-z]+)+-\d{1,2}$/;
const CALLER = "aws_caller_identity";

/** From version 6 a resource may name its own region, and an import looks there only if the id ends in "@REGION". */
export function inPlannedRegion({ walk, providerAddress, schema }: ObjectAccess, id: string, planned?: Value): string {
  // Before version 6, only a few types have a `region`, and it means something else. A VPC has none there.
  const hasRegions =
    providerAddress.source === AWS &&
    walk.context.schemas.get(AWS)?.managed.get("aws_vpc")?.block.attributes.has("region");
  const { optional, computed, deprecated } = schema.block.attributes.get("region") ?? {};
  const region = planned && attributeOf(planned, "region");
  const isRegional = hasRegions && optional && computed && !deprecated;
  return isRegional && region?.kind === "string" && !REGION_SUFFIX.test(id) ? `${id}@${region.value}` : id;
}

/** Names are unique only within an account, and other credentials may lead to another. Asking needs no permission. */
export async function accountOf({ walk, providerAddress, connection }: ObjectAccess): Promise<string | undefined> {
  const schema = providerAddress.source === AWS ? walk.context.schemas.get(AWS)?.data.get(CALLER) : undefined;
  if (!schema) return undefined;
  const reply = await connection.provider.readData({ type: CALLER, configuration: emptyValue(schema.block) });
  const account = attributeOf(reply.value, "account_id");
  return !hasErrors(reply.diagnostics ?? []) && account.kind === "string" ? account.value : undefined;
}
