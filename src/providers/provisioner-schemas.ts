import { CREDENTIAL_ARGUMENTS } from "../config/credentials.js";
import type { Provisioner } from "../config/module.js";
import { fail } from "../syntax/diagnostic.js";
import { boolType, listType, numberType, stringType, type Type } from "../values/type.js";
import type { Value } from "../values/value.js";
import { blockSchema } from "./block-schema.js";
import { localExecSchema } from "./local-exec.js";
import type { AttributeSchema, BlockSchema } from "./schema.js";
import { attributeOf } from "./shape.js";

const optional = (type: Type, ...names: readonly string[]): [string, AttributeSchema][] =>
  names.map((name) => [name, { type, optional: true }]);

export const PROVISIONER_SCHEMAS: Readonly<Record<Provisioner["type"], BlockSchema>> = {
  "local-exec": localExecSchema,
  "remote-exec": blockSchema([
    ...optional(listType(stringType), "inline", "scripts"),
    ...optional(stringType, "script"),
  ]),
  file: blockSchema([
    ["destination", { type: stringType, required: true }],
    ...optional(stringType, "source", "content"),
  ]),
};

/** It has WinRM's arguments too, since a configuration may hold such a block without running it. */
export const CONNECTION_SCHEMA: BlockSchema = blockSchema([
  ["host", { type: stringType, required: true }],
  ...CREDENTIAL_ARGUMENTS.map((name) => [name, { type: stringType, optional: true, sensitive: true }] as const),
  ...optional(stringType, "type", "user", "timeout", "script_path", "target_platform"),
  ...optional(stringType, "certificate", "host_key", "agent_identity", "cacert"),
  ...optional(stringType, "bastion_host", "bastion_host_key", "bastion_user", "bastion_certificate"),
  ...optional(stringType, "proxy_scheme", "proxy_host", "proxy_user_name"),
  ...optional(numberType, "port", "bastion_port", "proxy_port"),
  ...optional(boolType, "agent", "https", "insecure", "use_ntlm"),
]);

const ALTERNATIVES: Readonly<Record<Provisioner["type"], readonly string[]>> = {
  "local-exec": ["command"],
  "remote-exec": ["inline", "script", "scripts"],
  file: ["source", "content"],
};

/** As in Terraform, an argument that is not known yet counts as given. */
export function checkAlternatives({ type, range }: Provisioner, settings: Value): void {
  const names = ALTERNATIVES[type];
  if (names.length === 1 || names.filter((name) => attributeOf(settings, name).kind !== "null").length === 1) return;
  fail(`Invalid ${type} provisioner`, `It needs exactly one of ${names.map((name) => `"${name}"`).join(", ")}.`, range);
}
