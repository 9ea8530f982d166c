import { type Diagnostic, error } from "./diagnostic.js";
import type { Range } from "./source.js";
import { placeOf } from "./source.js";
import type { Attribute, BodyShape } from "./tree.js";

/** The labels that a shape gives a block type, if it has that type. */
export const labelsOf = ({ blocks }: BodyShape, type: string): readonly string[] | undefined =>
  blocks && Object.hasOwn(blocks, type) ? blocks[type] : undefined;

export const repeatedArgument = (attribute: Attribute, earlier: Attribute): Diagnostic =>
  error(
    "Duplicate argument",
    `"${attribute.name}" is already set at ${placeOf(earlier.nameRange)}. Remove one of the two.`,
    attribute.nameRange,
  );

export function missingArguments(shape: BodyShape, present: ReadonlyMap<string, Attribute>, body: Range): Diagnostic[] {
  const opening = { ...body, end: Math.min(body.start + 1, body.end) };
  return (shape.required ?? [])
    .filter((name) => !present.has(name))
    .map((name) => error("Missing required argument", `The argument "${name}" is required. Add it.`, opening));
}
