import { nullValue } from "../values/construct.js";
import { identical } from "../values/identical.js";
import { formatPath, type Path } from "../values/path.js";
import { excludes } from "../values/range.js";
import { conforms } from "../values/type-text.js";
import { isMapping, isSequence, isWhollyKnown, type Value } from "../values/value.js";
import { collectBlocks, isLeftToProvider } from "./block-schema.js";
import type { AttributeSchema, BlockSchema, NestedBlockSchema } from "./schema.js";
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

// The values here have lost their marks, so any of them may be a secret: problems name places, never values.
const problem = (path: Path, text: string): string[] => [
  `${path.length > 0 ? formatPath(path) : "The object"} ${text}`,
];

/** The prior, configured and planned values at one path. */
interface ValuesAtPath {
  readonly path: Path;
  readonly prior: Value;
  readonly configured: Value;
  readonly planned: Value;
}

/** Where a provider's plan contradicts the configuration. */
export const planProblems = (block: BlockSchema, prior: Value, configuration: Value, planned: Value): string[] =>
  plannedObjectProblems(block, { path: [], prior, configured: configuration, planned });

/** The verdict where either value is null or unknown. Undefined means that both are there, and must be compared. */
function presenceProblems({ path, configured, planned }: ValuesAtPath): string[] | undefined {
  if (configured.kind === "unknown") {
    return planned.kind === "unknown" ? [] : problem(path, "is planned with a value, but is not known yet");
  }
  if (configured.kind === "null") return planned.kind === "null" ? [] : problem(path, "is planned, but not configured");
  if (planned.kind === "null") return problem(path, "is configured, but missing from the plan");
  return planned.kind === "unknown" ? problem(path, "is configured, but planned as unknown") : undefined;
}

function plannedObjectProblems(shape: ObjectShape, values: ValuesAtPath): string[] {
  return (
    presenceProblems(values) ??
    keyedMembers(values.configured).flatMap(([key, configured]) => {
      const name = String(key);
      const attribute = shape.attributes.get(name);
      const planned = attributeOf(values.planned, name);
      if (!attribute?.writeOnly && identical(planned, configured)) return [];
      if (isLeftToProvider(shape.blocks?.get(name), configured)) return [];
      const path = [...values.path, { attribute: name }];
      const inner = { path, prior: attributeOf(values.prior, name), configured, planned };
      const nested = nestedShape(shape, name);
      if (attribute) return plannedAttributeProblems(attribute, nested, inner);
      return nested ? plannedNestedProblems(nested, inner, false) : [];
    })
  );
}

function plannedAttributeProblems(
  attribute: AttributeSchema,
  nested: NestedShape | undefined,
  values: ValuesAtPath,
): string[] {
  const { path, prior, configured, planned } = values;
  if (attribute.writeOnly)
    return planned.kind === "null" ? [] : problem(path, "is write-only, but planned with a value");
  if (attribute.computed && (configured.kind === "null" || !attribute.optional)) return [];
  if (configured.kind === "null") {
    return planned.kind === "null" ? [] : problem(path, "is planned, but neither configured nor computed");
  }
  // A provider may plan the prior value to say that the configured one is equivalent.
  if (prior.kind !== "null" && identical(planned, prior)) return [];
  if (nested && !attribute.sensitive) return plannedNestedProblems(nested, values, true);
  if (nested && plannedNestedProblems(nested, values, true).length === 0) return [];
  return problem(path, "is planned with a value that is neither the configured nor the prior one");
}

function plannedNestedProblems({ nesting, shape }: NestedShape, values: ValuesAtPath, isAttribute: boolean): string[] {
  if (isSingular(nesting)) return plannedObjectProblems(shape, values);
  const presence = presenceProblems(values);
  if (presence) return presence;
  const { path, prior, configured, planned } = values;
  const members = keyedMembers(planned);
  const expected = keyedMembers(configured).length;
  // Members of a set cannot be paired, and those that are not known yet may turn out to be one.
  const isCountCertain = nesting !== "set" || (isAttribute && isWhollyKnown(configured) && isWhollyKnown(planned));
  if (isCountCertain && members.length !== expected) {
    return problem(path, `is planned with ${members.length} members, but configured with ${expected}`);
  }
  if (nesting === "set") {
    const hasUnknownBlock = !isAttribute && members.some(([, { kind }]) => kind === "unknown");
    return hasUnknownBlock ? problem(path, "is planned with a block that is unknown as a whole") : [];
  }
  return members.flatMap(([key, member]) =>
    plannedObjectProblems(shape, {
      path: [...path, { key }],
      prior: memberAt(prior, key) ?? nullValue(),
      configured: memberAt(configured, key) ?? nullValue(),
      planned: member,
    }),
  );
}

/** Where a later plan, or a result, departs from what was known in an earlier plan. */
export const compatibilityProblems = (block: BlockSchema, planned: Value, actual: Value): string[] =>
  objectDepartures(block, planned, actual, []);

function objectDepartures(block: BlockSchema, planned: Value, actual: Value, path: Path): string[] {
  if (planned.kind === "unknown") return [];
  if (planned.kind === "null")
    return actual.kind === "null" ? [] : problem(path, "was planned as absent, but is there");
  if (actual.kind === "null") return problem(path, "was planned, but is absent");
  return keyedMembers(planned).flatMap(([key, expected]) => {
    const name = String(key);
    const found = attributeOf(actual, name);
    const nested = block.blocks.get(name);
    if (nested) return blockDepartures(nested, expected, found, [...path, { attribute: name }]);
    if (fulfils(expected, found)) return [];
    const text = found.kind === "unknown" ? "was known, but is now unknown" : "differs from what was planned";
    return problem([...path, { attribute: name }], text);
  });
}

function blockDepartures({ nesting, block }: NestedBlockSchema, planned: Value, actual: Value, path: Path): string[] {
  if (isSingular(nesting)) return objectDepartures(block, planned, actual, path);
  if (![planned, actual].every((value) => isSequence(value) || isMapping(value))) return [];
  if (planned.kind === "set" && actual.kind === "set") {
    const pairs = (expected: Value, found: Value): boolean => objectDepartures(block, expected, found, []).length === 0;
    return setFulfils(planned.items, actual.items, pairs) ? [] : problem(path, "has other blocks than were planned");
  }
  const members = keyedMembers(planned);
  const count = keyedMembers(actual).length;
  if (count !== members.length) return problem(path, `has ${count} blocks, but ${members.length} were planned`);
  return members.flatMap(([key, expected]) =>
    objectDepartures(block, expected, memberAt(actual, key) ?? nullValue(), [...path, { key }]),
  );
}

/** Whether a value is one that the planned value could have become. */
function fulfils(planned: Value, actual: Value): boolean {
  if (planned === actual || planned.type.kind === "dynamic") return true;
  if (planned.kind === "null" && actual.kind === "null") return true;
  if (planned.kind === "unknown") {
    if (actual.type.kind !== "dynamic" && !conforms(actual.type, planned.type)) return false;
    return !excludes(planned, actual);
  }
  if (planned.kind !== actual.kind) return false;
  if (planned.kind === "set" && actual.kind === "set") return setFulfils(planned.items, actual.items, fulfils);
  if (!isSequence(planned) && !isMapping(planned)) return identical(planned, actual);
  const members = keyedMembers(planned);
  return (
    members.length === keyedMembers(actual).length &&
    members.every(([key, expected]) => {
      const found = memberAt(actual, key);
      return found !== undefined && fulfils(expected, found);
    })
  );
}

/** A set may shrink as its members become known and equal, but each member must have a counterpart. */
function setFulfils(
  planned: readonly Value[],
  actual: readonly Value[],
  pairs: (planned: Value, actual: Value) => boolean,
): boolean {
  // Starting at the same position makes an unchanged set cost one comparison for each member.
  const someFrom = (items: readonly Value[], start: number, test: (item: Value) => boolean): boolean =>
    (items[start] !== undefined && test(items[start])) || items.some(test);
  return (
    actual.length <= planned.length &&
    planned.every((expected, at) => someFrom(actual, at, (found) => pairs(expected, found))) &&
    actual.every((found, at) => someFrom(planned, at, (expected) => pairs(expected, found)))
  );
}

/** The legacy SDK answers null where a configuration without such blocks gives an empty collection. */
export function normaliseLegacy(block: BlockSchema, value: Value): Value {
  if (block.blocks.size === 0) return value;
  return mapMembers(value, (member, key) => {
    const nested = block.blocks.get(String(key));
    if (!nested) return member;
    if (member.kind === "null") return collectBlocks(nested, []);
    return mapObjects(nested.nesting, member, (inner) => normaliseLegacy(nested.block, inner));
  });
}
