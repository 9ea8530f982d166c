import { nullValue, unknownValue } from "../values/construct.js";
import { identical } from "../values/identical.js";
import type { Value } from "../values/value.js";
import { emptyValue, isLeftToProvider } from "./block-schema.js";
import type { AttributeSchema, BlockSchema } from "./schema.js";
import {
  attributeOf,
  isSingular,
  keyedMembers,
  mapMembers,
  mapObjects,
  memberAt,
  type NestedShape,
  nestedShape,
  type ObjectShape,
} from "./shape.js";

/** The configuration, with what it leaves to the provider taken from the prior state. */
export function proposedValue(block: BlockSchema, prior: Value, configuration: Value): Value {
  if (configuration.kind === "null") return configuration;
  return mergeObject(block, prior.kind === "null" ? emptyValue(block) : prior, configuration);
}

/** A provider may fill in only what is null, so a computed block type with no blocks is null rather than empty. */
export function withComputedBlocksUnset(block: BlockSchema, configuration: Value): Value {
  if (block.blocks.size === 0) return configuration;
  return mapMembers(configuration, (member, key) => {
    const nested = block.blocks.get(String(key));
    if (!nested) return member;
    if (isLeftToProvider(nested, member)) return nullValue(member.type);
    return mapObjects(nested.nesting, member, (inner) => withComputedBlocksUnset(nested.block, inner));
  });
}

/** What is known of a data source that will be read later. */
export const plannedDataValue = (block: BlockSchema, configuration: Value): Value =>
  mergeObject(block, unknownValue(block.type), configuration);

function mergeObject(shape: ObjectShape, prior: Value, configuration: Value): Value {
  if (prior.kind === "null") return configuration;
  return mapMembers(configuration, (configured, key) => {
    const name = String(key);
    const attribute = shape.attributes.get(name);
    if (attribute?.computed && configured.kind === "null") {
      const before = attributeOf(prior, name);
      return wasConfigured(attribute, before) ? configured : before;
    }
    if (isLeftToProvider(shape.blocks?.get(name), configured)) return attributeOf(prior, name);
    const nested = nestedShape(shape, name);
    return nested ? mergeNested(nested, attributeOf(prior, name), configured) : configured;
  });
}

/**
 * Whether the prior value of an optional nested attribute came from a configuration that has since been removed. It did
 * if it holds anything that the provider does not compute.
 */
function wasConfigured({ optional, nested }: AttributeSchema, prior: Value): boolean {
  return (
    optional === true && nested !== undefined && holdsUncomputed({ nesting: nested.nesting, shape: nested }, prior)
  );
}

function holdsUncomputed({ nesting, shape }: NestedShape, value: Value): boolean {
  const objects = isSingular(nesting) ? [value] : keyedMembers(value).map(([, object]) => object);
  return objects.flatMap(keyedMembers).some(([key, member]) => {
    if (member.kind === "null") return false;
    const nested = nestedShape(shape, String(key));
    return !shape.attributes.get(String(key))?.computed || (nested !== undefined && holdsUncomputed(nested, member));
  });
}

function mergeNested({ nesting, shape }: NestedShape, prior: Value, configuration: Value): Value {
  if (isSingular(nesting)) return mergeObject(shape, prior, configuration);
  if (nesting === "set") return mergeSet(shape, prior, configuration);
  return mapMembers(configuration, (configured, key) => {
    const before = prior.kind === "unknown" ? unknownValue(configured.type) : memberAt(prior, key);
    return mergeObject(shape, before ?? nullValue(), configured);
  });
}

/** Members of a set have no keys, so each is paired with the first prior member that it could have produced. */
function mergeSet(shape: ObjectShape, prior: Value, configuration: Value): Value {
  if (prior.kind !== "set") return configuration;
  const unpaired = new Set(prior.items);
  return mapMembers(configuration, (configured) => {
    for (const before of unpaired) {
      if (!couldProduce(shape, configured, before)) continue;
      unpaired.delete(before);
      return mergeObject(shape, before, configured);
    }
    return configured;
  });
}

/** Whether the prior object differs from the configured one only where the provider was free to choose. */
function couldProduce(shape: ObjectShape, configuration: Value, prior: Value): boolean {
  return keyedMembers(prior).every(([key, before]) => {
    const configured = memberAt(configuration, key);
    if (!configured) return false;
    if (identical(configured, before) || isLeftToProvider(shape.blocks?.get(String(key)), configured)) return true;
    // A set within a set's member must be identical, since its members cannot be paired reliably.
    if (configured.type.kind === "set") return false;
    const nested = nestedShape(shape, String(key));
    if (!nested) return configured.kind === "null" && shape.attributes.get(String(key))?.computed === true;
    if (isSingular(nested.nesting)) return couldProduce(nested.shape, configured, before);
    return keyedMembers(before).every(([position, member]) => {
      const counterpart = memberAt(configured, position);
      return counterpart !== undefined && couldProduce(nested.shape, counterpart, member);
    });
  });
}
