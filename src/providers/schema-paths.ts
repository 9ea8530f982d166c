import { applySteps } from "../eval/traverse.js";
import { fail } from "../syntax/diagnostic.js";
import { didYouMean } from "../syntax/suggest.js";
import type { Step } from "../syntax/tree.js";
import { unknownValue } from "../values/construct.js";
import { pathsMarked } from "../values/marks.js";
import type { Path } from "../values/path.js";
import { stepKey } from "../values/path.js";
import { deepMarks, EPHEMERAL, type Value } from "../values/value.js";
import type { BlockSchema, NestedBlockSchema } from "./schema.js";
import { attributeOf, isSingular, keyedMembers, nestedShape, nullAttributes, type ObjectShape } from "./shape.js";

type Flag = "sensitive" | "writeOnly";

const flaggedNames = {
  sensitive: new WeakMap<ObjectShape, string[]>(),
  writeOnly: new WeakMap<ObjectShape, string[]>(),
};

/** The attributes and block types that have the flag, or have it somewhere inside. Most schemas have none. */
function namesWith(flag: Flag, shape: ObjectShape): readonly string[] {
  let names = flaggedNames[flag].get(shape);
  if (!names) {
    names = [...shape.attributes.keys(), ...(shape.blocks?.keys() ?? [])].filter((name) => {
      const nested = nestedShape(shape, name);
      return shape.attributes.get(name)?.[flag] || (nested && namesWith(flag, nested.shape).length > 0);
    });
    flaggedNames[flag].set(shape, names);
  }
  return names;
}

function flaggedPaths(flag: Flag, shape: ObjectShape, object: Value, counts: (value: Value) => boolean): Path[] {
  if (object.kind === "null") return [];
  return namesWith(flag, shape).flatMap((name): Path[] => {
    const step = { attribute: name };
    const value = attributeOf(object, name);
    if (shape.attributes.get(name)?.[flag]) return counts(value) ? [[step]] : [];
    const nested = nestedShape(shape, name);
    if (!nested || value.kind === "unknown") return [];
    const inside = (inner: Value): Path[] => flaggedPaths(flag, nested.shape, inner, counts);
    if (isSingular(nested.nesting)) return inside(value).map((path) => [step, ...path]);
    if (value.kind === "set") return value.items.some((item) => inside(item).length > 0) ? [[step]] : [];
    return keyedMembers(value).flatMap(([key, member]) => inside(member).map((path) => [step, { key }, ...path]));
  });
}

/** The paths that the schema calls sensitive, null or not. A set is sensitive as a whole. */
export const sensitivePaths = (block: BlockSchema, value: Value): Path[] =>
  flaggedPaths("sensitive", block, value, () => true);

/** The write-only attributes that are not null. */
export const writeOnlyPaths = (block: BlockSchema, value: Value): Path[] =>
  flaggedPaths("writeOnly", block, value, ({ kind }) => kind !== "null");

export const withoutWriteOnly = (block: BlockSchema, value: Value): Value =>
  namesWith("writeOnly", block).length === 0
    ? value
    : nullAttributes(block, value, ({ writeOnly }) => writeOnly === true);

/** Whether the path leads to a write-only attribute, or into one. */
export function isWriteOnlyPath(block: ObjectShape, path: Path): boolean {
  if (!path[0]) return false;
  const name = String(stepKey(path[0]));
  if (block.attributes.get(name)?.writeOnly) return true;
  const nested = nestedShape(block, name);
  return nested !== undefined && isWriteOnlyPath(nested.shape, path.slice(isSingular(nested.nesting) ? 1 : 2));
}

/** Where a marked value is ephemeral although it would be stored. */
export const misplacedEphemeralPaths = (block: BlockSchema, markedValue: Value): Path[] =>
  deepMarks(markedValue) & EPHEMERAL
    ? pathsMarked(markedValue, EPHEMERAL).filter((path) => !isWriteOnlyPath(block, path))
    : [];

/** Throws unless the steps, taken from one object of this schema, lead to something that can exist. */
export function checkSteps(block: BlockSchema, steps: readonly Step[]): void {
  const [step, ...rest] = steps;
  if (!step) return;
  if (step.kind !== "attribute") {
    fail("Invalid index", "This is one object, not a collection. Name its attribute after a dot.", step.range);
  }
  const attribute = block.attributes.get(step.name);
  const nested = block.blocks.get(step.name);
  if (attribute) applySteps(unknownValue(attribute.type), rest);
  else if (nested) checkBlockSteps(step.name, nested, rest);
  else {
    const suggestion = didYouMean(step.name, block.type.attributes.keys());
    fail(
      "Unsupported attribute",
      `This object has no attribute or block named "${step.name}".${suggestion}`,
      step.range,
    );
  }
}

function checkBlockSteps(name: string, { nesting, block }: NestedBlockSchema, steps: readonly Step[]): void {
  const [step] = steps;
  if (!step) return;
  if (nesting === "set") {
    const detail = `The "${name}" blocks are a set, whose members have no keys. Pick from it with a for expression.`;
    fail("Cannot index a set", detail, step.range);
  }
  if (nesting === "list" && step.kind !== "index") {
    fail("Missing index", `The "${name}" blocks are a list. Pick one first, as in ${name}[0].`, step.range);
  }
  checkSteps(block, isSingular(nesting) ? steps : steps.slice(1));
}
