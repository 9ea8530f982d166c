// What every rule for the AWS provider would otherwise have to say, and none may forget.
import { emptyValue } from "../../providers/block-schema.js";
import { attributeOf, keyedMembers } from "../../providers/shape.js";
import { hasErrors } from "../../syntax/diagnostic.js";
import type { Value } from "../../values/value.js";
import type { ObjectAccess } from "../resources/instance.js";
import { isEmpty } from "./likeness.js";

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

/**
 * Whether a data source would ask Amazon for the account of a provider that has been told not to, and has no other
 * place to ask. Such a provider works with another maker's service, and its credentials are not Amazon's to see.
 */
export function isUnwantedCall(
  { walk, providerAddress, connection: { settings } }: ObjectAccess,
  type: string,
): boolean {
  if (providerAddress.source !== AWS || type !== CALLER) return false;
  const isSet = (holder: Value, name: string): boolean => !isEmpty(attributeOf(holder, name));
  const { AWS_ENDPOINT_URL, AWS_ENDPOINT_URL_STS } = walk.context.environment;
  const endpoints = keyedMembers(attributeOf(settings, "endpoints"));
  const hasOwnPlace = AWS_ENDPOINT_URL || AWS_ENDPOINT_URL_STS || endpoints.some(([, it]) => isSet(it, "sts"));
  return isSet(settings, "skip_requesting_account_id") && !hasOwnPlace;
}

/** Names are unique only within an account, and other credentials may lead to another. Asking needs no permission. */
export async function accountOf(access: ObjectAccess): Promise<string | undefined> {
  const { walk, providerAddress, connection } = access;
  const schema = providerAddress.source === AWS ? walk.context.schemas.get(AWS)?.data.get(CALLER) : undefined;
  if (!schema || isUnwantedCall(access, CALLER)) return undefined;
  const reply = await connection.provider.readData({ type: CALLER, configuration: emptyValue(schema.block) });
  const account = attributeOf(reply.value, "account_id");
  return !hasErrors(reply.diagnostics ?? []) && account.kind === "string" ? account.value : undefined;
}
