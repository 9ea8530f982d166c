import type { ProviderSource } from "../config/address.js";
import aws from "./rules/aws.hcl";
import { AWS_LOOKUPS } from "./rules/aws-lookups/all.js";
import azurerm from "./rules/azurerm.hcl";
import openstack from "./rules/openstack.hcl";
import postgresql from "./rules/postgresql.hcl";

/** The cascade rules that ship with cairn, in the format of a `*.cairn.hcl` file. */
export const BUILT_IN_RULES: ReadonlyMap<ProviderSource, string> = new Map([
  ["registry.terraform.io/hashicorp/aws", aws],
  ["registry.terraform.io/hashicorp/azurerm", azurerm],
  ["registry.terraform.io/terraform-provider-openstack/openstack", openstack],
  ["registry.terraform.io/cyrilgdn/postgresql", postgresql],
]);

/** The lookup rules that ship with cairn, as the texts of several such files. */
export const BUILT_IN_LOOKUPS: ReadonlyMap<ProviderSource, readonly string[]> = new Map([
  ["registry.terraform.io/hashicorp/aws", AWS_LOOKUPS],
]);
