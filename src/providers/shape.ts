import { nullValue, unknownValue, withMembers } from "../values/construct.js";
import { stepKey } from "../values/path.js";
import { dynamicType, type Type } from "../values/type.js";
import { isMapping, isSequence, type Value } from "../values/value.js";
import type { AttributeSchema, NestedBlockSchema, Nesting } from "./schema.js";

/** What a block and the object of a nested attribute have in common, so that one walk serves both. */
export interface ObjectShape {
  readonly attributes: ReadonlyMap<string, AttributeSchema>;
  readonly blocks?: ReadonlyMap<string, NestedBlockSchema>;
}

export interface NestedShape {
  readonly nesting: Nesting;
  readonly shape: ObjectShape;
}

/** The shape of the objects under a name, if it names a block type or a nested attribute. */
export function nestedShape(shape: ObjectShape, name: string): NestedShape | undefined {
  const attribute = shape.attributes.get(name)?.nested;
  if (attribute) return { nesting: attribute.nesting, shape: attribute };
  const block = shape.blocks?.get(name);
  return block && { nesting: block.nesting, shape: block.block };
}

export const isSingular = (nesting: Nesting): boolean => nesting === "single" || nesting === "group";

/** A member by name or position. A set has neither. */
export function memberAt(container: Value, key: string | number): Value | undefined {
  if (isMapping(container)) return container.entries.get(String(key));
  return container.kind === "list" || container.kind === "tuple" ? container.items[Number(key)] : undefined;
}

/** An attribute of an object. That of a null is null, and that of an unknown is unknown. */
export function attributeOf(object: Value, name: string): Value {
  const found = isMapping(object) ? object.entries.get(name) : undefined;
  if (found) return found;
  const type: Type = (object.type.kind === "object" && object.type.attributes.get(name)) || dynamicType;
  return object.kind === "unknown" ? unknownValue(type) : nullValue(type);
}

/** The members of a collection with their keys or positions; nothing for any other value. */
export function keyedMembers(container: Value): readonly (readonly [string | number, Value])[] {
  if (isMapping(container)) return [...container.entries];
  return isSequence(container) ? [...container.items.entries()] : [];
}

/** Maps the members of a container, and leaves any other value as it is. */
export function mapMembers(value: Value, change: (member: Value, key: string | number) => Value): Value {
  if (!isMapping(value) && !isSequence(value)) return value;
  return withMembers(value, (member, step) => change(member, stepKey(step)));
}

/** Maps the objects of a block type or a nested attribute. */
export const mapObjects = (nesting: Nesting, value: Value, change: (object: Value) => Value): Value =>
  isSingular(nesting) ? change(value) : mapMembers(value, change);

/** Sets to null each chosen attribute, however deep. */
export function nullAttributes(
  shape: ObjectShape,
  object: Value,
  chosen: (attribute: AttributeSchema) => boolean,
): Value {
  return mapMembers(object, (member, key) => {
    const attribute = shape.attributes.get(String(key));
    if (attribute && chosen(attribute)) return nullValue(member.type);
    const nested = nestedShape(shape, String(key));
    return nested ? mapObjects(nested.nesting, member, (inner) => nullAttributes(nested.shape, inner, chosen)) : member;
  });
}

/** An object with some of its attributes replaced. */
export function withAttributes(object: Value, replacements: Readonly<Record<string, Value>>): Value {
  const byName = new Map(Object.entries(replacements));
  return mapMembers(object, (member, key) => byName.get(String(key)) ?? member);
}
