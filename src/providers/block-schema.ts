import { listValue, mapValue, nullValue, objectValue, setValue, tupleValue } from "../values/construct.js";
import { compareKeys } from "../values/text.js";
import { dynamicType, type ObjectType, objectType, type Type } from "../values/type.js";
import { hasDynamic } from "../values/type-text.js";
import type { Value } from "../values/value.js";
import type { AttributeSchema, BlockSchema, NestedBlockSchema, Nesting } from "./schema.js";
import { isSingular, keyedMembers } from "./shape.js";

/** An object type with its attributes in the order that values keep them. */
export const sortedObjectType = (attributes: readonly (readonly [string, Type])[]): ObjectType =>
  objectType(attributes.toSorted(([left], [right]) => compareKeys(left, right)));

export const nestedType = (nesting: Nesting, element: Type): Type =>
  nesting === "single" || nesting === "group" ? element : { kind: nesting, element };

/** Blocks that may differ in type make a tuple or an object, whose type only the configuration decides. */
export function nestedBlockType({ nesting, block }: NestedBlockSchema): Type {
  return (nesting === "list" || nesting === "map") && hasDynamic(block.type)
    ? dynamicType
    : nestedType(nesting, block.type);
}

/** A block with the type that its contents imply. */
export function blockSchema(
  attributes: Iterable<readonly [string, AttributeSchema]>,
  blocks: Iterable<readonly [string, NestedBlockSchema]> = [],
): BlockSchema {
  const contents = { attributes: new Map(attributes), blocks: new Map(blocks) };
  const type = sortedObjectType([
    ...Array.from(contents.attributes, ([name, attribute]) => [name, attribute.type] as const),
    ...Array.from(contents.blocks, ([name, nested]) => [name, nestedBlockType(nested)] as const),
  ]);
  return { ...contents, type };
}

/** The value of all nested blocks of one type. Each comes with its label, which is used only for map nesting. */
export function collectBlocks(nested: NestedBlockSchema, blocks: readonly (readonly [string, Value])[]): Value {
  const { type } = nested.block;
  const items = blocks.map(([, value]) => value);
  switch (nested.nesting) {
    case "single":
      return items[0] ?? nullValue(type);
    case "group":
      return items[0] ?? emptyValue(nested.block);
    case "list":
      return hasDynamic(type) ? tupleValue(items) : listValue(items, type);
    case "set":
      return setValue(items, items[0]?.type ?? type);
    case "map":
      return hasDynamic(type) ? objectValue(blocks) : mapValue(blocks, type);
  }
}

/** Whether a block type is computed, and the configuration has no block of it. */
export function isLeftToProvider(nested: NestedBlockSchema | undefined, configured: Value): boolean {
  if (!nested?.block.computed) return false;
  if (configured.kind === "null") return true;
  return configured.kind !== "unknown" && !isSingular(nested.nesting) && keyedMembers(configured).length === 0;
}

const emptyValues = new WeakMap<BlockSchema, Value>();

/** The value of a body with nothing in it. */
export function emptyValue(block: BlockSchema): Value {
  let value = emptyValues.get(block);
  if (!value) {
    value = objectValue([
      ...Array.from(block.attributes, ([name, { type }]): [string, Value] => [name, nullValue(type)]),
      ...Array.from(block.blocks, ([name, nested]): [string, Value] => [name, collectBlocks(nested, [])]),
    ]);
    emptyValues.set(block, value);
  }
  return value;
}
