import type { RemoteObject } from "../../providers/provider.js";
import type { ResourceSchema } from "../../providers/schema.js";
import { nullValue, objectValue } from "../../values/construct.js";
import { encodeJson } from "../../values/json.js";
import type { Type } from "../../values/type.js";
import { typesEqual } from "../../values/type.js";
import { isMapping, isWhollyKnown, type Value } from "../../values/value.js";

/**
 * The identity that a create's object would have, as JSON text. Providers leave the planned identity of
 * a create empty, so it is filled from the planned attributes of the same names.
 */
export function candidateIdentity({ identity: schema }: ResourceSchema, planned: RemoteObject): string | undefined {
  if (!schema?.requiredForImport.length) return undefined;
  const known = (source: Value | undefined, name: string, type: Type): Value | undefined => {
    const member = source && isMapping(source) ? source.entries.get(name) : undefined;
    return member && member.kind !== "null" && isWhollyKnown(member) && typesEqual(member.type, type)
      ? member
      : undefined;
  };
  const members = new Map<string, Value>();
  for (const [name, type] of schema.type.attributes) {
    // The legacy SDK gives every type an optional `id`, which says nothing before the create.
    const member =
      known(planned.identity, name, type) ?? (name === "id" ? undefined : known(planned.value, name, type));
    if (!member && schema.requiredForImport.includes(name)) return undefined;
    members.set(name, member ?? nullValue(type));
  }
  return encodeJson(objectValue(members), schema.type);
}
