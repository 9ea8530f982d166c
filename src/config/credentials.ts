import type { Attribute, Body } from "../syntax/tree.js";
import type { Provisioning } from "./module.js";

/** The arguments of a `connection` block that are secrets, whether or not their values are marked. */
export const CREDENTIAL_ARGUMENTS: readonly string[] = [
  "password",
  "private_key",
  "bastion_password",
  "bastion_private_key",
  "proxy_user_password",
];

export const credentialsIn = (connection: Body): Attribute[] => [
  ...connection.partialContent({ attributes: CREDENTIAL_ARGUMENTS }).attributes.values(),
];

/** All the connections of a resource or a removed block. One argument may be in several. */
export const connectionsOf = ({ connection, provisioners }: Provisioning): Body[] => [
  ...new Set([connection, ...provisioners.map((it) => it.connection)].filter((it) => it !== undefined)),
];

export const credentialsOf = (block: Provisioning): Attribute[] => connectionsOf(block).flatMap(credentialsIn);
