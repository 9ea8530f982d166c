import { evaluate, evaluateAs, refuseInfinity } from "../eval/evaluate.js";
import { failAbout } from "../eval/involved-values.js";
import type { Scope } from "../eval/scope.js";
import { withNames } from "../eval/scope.js";
import { type Diagnostic, DiagnosticError, diagnosticsOf, error, fail } from "../syntax/diagnostic.js";
import { requireStorable } from "../syntax/refusal.js";
import type { Range } from "../syntax/source.js";
import type { Body, Expression } from "../syntax/tree.js";
import { nullValue, numberValue, objectValue, stringValue, unknownValue } from "../values/construct.js";
import { withMarks } from "../values/marks.js";
import { stringType, typesEqual } from "../values/type.js";
import { aType } from "../values/type-text.js";
import { COLLECTION_EXTENT, EPHEMERAL, type Marks, type Value } from "../values/value.js";
import { holdsInfinity, shownExtentOf } from "../values/walk.js";
import { collectBlocks, emptyValue, nestedBlockType } from "./block-schema.js";
import { type Argument, type BlockGroup, type BlockSource, layoutOf } from "./body-layout.js";
import type { BlockSchema, NestedBlockSchema } from "./schema.js";
import { isSingular, keyedMembers, mapMembers } from "./shape.js";

interface Context {
  readonly scope: Scope;
  /** The block may turn out to have no instances, so a value that could not be stored is no mistake yet. */
  readonly isForAnyInput: boolean;
  /** The marks of the `for_each` that made this block. */
  readonly marks: Marks;
  /** That `for_each` is not known yet. There may be no such block, so nothing in it is evaluated. */
  readonly isTentative?: boolean;
  /** Each mistake is kept once, although a dynamic block meets it again for each element. */
  readonly diagnostics: Set<Diagnostic>;
  /** The extent of all that the body has given so far. */
  readonly tally: { extent: number };
}

interface DecodedBlock extends Pick<Context, "marks" | "isTentative"> {
  readonly label: string;
  readonly value: Value;
  readonly range: Range;
}

/** The value of a body under a schema, with its marks. Throws every error in the body at once. */
export function decodeBody(body: Body, block: BlockSchema, scope: Scope, isForAnyInput = false): Value {
  const diagnostics = new Set<Diagnostic>();
  const value = decodeBlock(body, block, { scope, isForAnyInput, marks: 0, diagnostics, tally: { extent: 0 } });
  if (diagnostics.size > 0) throw new DiagnosticError([...diagnostics]);
  return value;
}

function decodeBlock(body: Body, block: BlockSchema, context: Context): Value {
  const layout = layoutOf(body, block);
  for (const diagnostic of layout.diagnostics) context.diagnostics.add(diagnostic);
  return mapMembers(emptyValue(block), (empty, key) => {
    const name = String(key);
    try {
      const written = layout.arguments.get(name);
      if (written) return withMarks(decodeArgument(name, written, context), context.marks);
      const group = layout.groups.get(name);
      return group ? decodeGroup(name, group, body, context) : empty;
    } catch (caught) {
      if (diagnosticsOf(caught).some(({ isLimit }) => isLimit)) throw caught;
      for (const diagnostic of diagnosticsOf(caught)) context.diagnostics.add(diagnostic);
      return empty;
    }
  });
}

function count(extent: number, range: Range, { tally }: Context): void {
  tally.extent += extent;
  requireStorable(tally.extent, extent, range);
}

function decodeArgument(name: string, { expression, schema, constraint }: Argument, context: Context): Value {
  if (context.isTentative) return unknownValue(schema.type);
  const value = evaluateAs(expression, context.scope, constraint, `"${name}"`);
  count(shownExtentOf(value), expression.range, context);
  if (schema.computed && !schema.optional && value.kind !== "null") {
    fail("Read-only attribute", `The provider decides the value of "${name}". Remove this argument.`, expression.range);
  }
  if (context.isForAnyInput && holdsInfinity(value)) return unknownValue(schema.type);
  refuseInfinity(value, expression.range);
  return value;
}

function decodeGroup(name: string, group: BlockGroup, parent: Body, context: Context): Value {
  const { schema, sources, isAttribute } = group;
  const blocks = sources.flatMap((source) => decodeSource(source, schema.block, context));
  // No blocks leave the attribute unset. An empty collection would tell the provider to remove what is there.
  if (isAttribute && blocks.length === 0) return nullValue(nestedBlockType(schema));
  const isOne = isSingular(schema.nesting);
  if (!isOne && blocks.some(({ isTentative }) => isTentative)) {
    const marks = blocks.reduce((all, block) => all | block.marks, 0);
    return withMarks(unknownValue(nestedBlockType(schema)), marks & EPHEMERAL);
  }
  checkCount(name, schema, blocks, parent);
  checkDistinguishable(name, schema, blocks);
  return collectBlocks(
    schema,
    blocks.map(({ label, value, marks }) => [label, isOne ? value : withMarks(value, marks)]),
  );
}

function decodeSource(source: BlockSource, block: BlockSchema, outer: Context): DecodedBlock[] {
  const { body, range, repetition } = source;
  const decodeIn = (context: Context, label = ""): DecodedBlock => {
    const { marks, isTentative } = context;
    count(COLLECTION_EXTENT, range, context);
    return { label, value: decodeBlock(body, block, context), range, marks, isTentative };
  };
  if (!repetition || outer.isTentative) return [decodeIn({ ...outer, marks: 0 }, source.label)];
  const collection = evaluateCollection(repetition.forEach, outer.scope);
  const { marks } = collection;
  if (collection.kind === "unknown") return [decodeIn({ ...outer, marks, isTentative: true })];
  return keyedMembers(collection).map(([position, value]) => {
    const key = typeof position === "string" ? stringValue(position) : numberValue(position);
    const element = objectValue([
      ["key", withMarks(collection.kind === "set" ? value : key, marks)],
      ["value", withMarks(value, marks)],
    ]);
    const scope = withNames(outer.scope, new Map([[repetition.iterator, element]]));
    const [label] = repetition.labels;
    return decodeIn({ ...outer, scope, marks }, label && evaluateLabel(label, scope));
  });
}

function evaluateCollection(forEach: Expression, scope: Scope): Value {
  const collection = evaluate(forEach, scope);
  const { kind } = collection.type;
  if (collection.kind === "null" || kind === "string" || kind === "number" || kind === "bool") {
    const given = collection.kind === "null" ? "null" : aType(collection.type);
    const detail = `A dynamic block repeats over a list, set or map, but this is ${given}. For no blocks, give [].`;
    failAbout(forEach, scope, "Invalid dynamic for_each value", detail);
  }
  return collection;
}

function evaluateLabel(expression: Expression, scope: Scope): string {
  const label = evaluateAs(expression, scope, stringType, "the label");
  if (label.kind === "string" && !label.marks) return label.value;
  const detail = "A label must be a string that is known while planning, and neither null, sensitive nor ephemeral.";
  return failAbout(expression, scope, "Invalid dynamic block label", detail);
}

function checkCount(name: string, schema: NestedBlockSchema, blocks: readonly DecodedBlock[], parent: Body): void {
  if (schema.nesting === "map") return;
  const { minimumItems = 0 } = schema;
  if (blocks.length < minimumItems) {
    const opening = { ...parent.range, end: Math.min(parent.range.start + 1, parent.range.end) };
    const detail = `This needs at least ${minimumItems} of them, and has ${blocks.length}.`;
    fail(`Too few "${name}" blocks`, detail, opening);
  }
  const maximum = isSingular(schema.nesting) ? 1 : schema.maximumItems;
  const surplus = maximum ? blocks[maximum] : undefined;
  if (surplus) fail(`Too many "${name}" blocks`, `There may be no more than ${maximum} of them.`, surplus.range);
}

function checkDistinguishable(name: string, schema: NestedBlockSchema, blocks: readonly DecodedBlock[]): void {
  const labels = new Set<string>();
  const problems: Diagnostic[] = [];
  for (const { label, value, range } of blocks) {
    if (schema.nesting === "map" && labels.has(label)) {
      problems.push(error(`Duplicate "${name}" block`, `Another one has the label "${label}" already.`, range));
    }
    if (schema.nesting === "set" && !typesEqual(value.type, (blocks[0]?.value ?? value).type)) {
      problems.push(error(`Mismatched "${name}" blocks`, "Their arguments must have the same types.", range));
    }
    labels.add(label);
  }
  if (problems.length > 0) throw new DiagnosticError(problems);
}
