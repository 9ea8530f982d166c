import { mapMembers, mapObjects, nestedShape, type ObjectShape, withAttributes } from "../../providers/shape.js";
import { nullValue, unmarkDeep } from "../../values/construct.js";
import { isWhollyKnown, type Value } from "../../values/value.js";
import type { ObjectAccess } from "../resources/instance.js";

/** The legacy SDK stores an empty string for an optional argument that was never set. */
function withoutEmptyStrings(shape: ObjectShape, object: Value): Value {
  return mapMembers(object, (member, name) => {
    const nested = nestedShape(shape, String(name));
    if (nested) return mapObjects(nested.nesting, member, (inner) => withoutEmptyStrings(nested.shape, inner));
    const isEmpty = member.kind === "string" && member.value === "";
    return isEmpty && shape.attributes.get(String(name))?.optional ? nullValue(member.type) : member;
  });
}

/** The legacy SDK calls every `id` optional, and refuses a configuration that sets one. */
function withoutId({ attributes }: ObjectShape, object: Value): Value {
  const id = attributes.get("id");
  return id?.optional && id.computed ? withAttributes(object, { id: nullValue(id.type) }) : object;
}

/** The arguments that would configure an existing object: as its provider gives them, or else as the schema suggests. */
export async function argumentsFor(access: ObjectAccess, object: Value): Promise<Value> {
  const { walk, schema, reader, address, providerAddress } = access;
  const state = unmarkDeep(object);
  walk.context.secrets.note(state, schema.block);
  if (!reader.generate || !walk.context.schemas.get(providerAddress.source)?.capabilities.generateResourceConfig)
    return withoutId(schema.block, withoutEmptyStrings(schema.block, state));
  const { value } = access.accept(await reader.generate(address.type, state));
  const isWhole = value.kind !== "null" && isWhollyKnown(value);
  access.refuseBug("an invalid configuration", isWhole ? [] : ["it is null, or not wholly known"]);
  return value;
}
