import { type Diagnostic, error } from "../syntax/diagnostic.js";
import type { Range } from "../syntax/source.js";
import { asKeyword, asList } from "../syntax/static.js";
import { didYouMean } from "../syntax/suggest.js";
import type { Block, Body, BodyShape, Expression } from "../syntax/tree.js";
import { objectType, type Type } from "../values/type.js";
import { hasDynamic } from "../values/type-text.js";
import { blockSchema, nestedType } from "./block-schema.js";
import type { AttributeSchema, BlockSchema, NestedBlockSchema } from "./schema.js";

export interface Argument {
  readonly expression: Expression;
  readonly schema: AttributeSchema;
  /** What the expression's value is converted to. */
  readonly constraint: Type;
}

export interface DynamicRepetition {
  readonly forEach: Expression;
  readonly iterator: string;
  readonly labels: readonly Expression[];
}

/** A block as written, or a `dynamic` block that stands for any number of them. */
export interface BlockSource {
  readonly body: Body;
  readonly range: Range;
  readonly label?: string;
  readonly repetition?: DynamicRepetition;
}

export interface BlockGroup {
  readonly schema: NestedBlockSchema;
  readonly sources: BlockSource[];
  /** The group is written as blocks, but the schema has it as an attribute that is a list or set of objects. */
  readonly isAttribute?: boolean;
}

/** A body's arguments and blocks, matched to a schema but not evaluated. All instances of a resource share one. */
export interface BodyLayout {
  readonly arguments: ReadonlyMap<string, Argument>;
  /** The block types that the body holds, and those that the schema requires. */
  readonly groups: ReadonlyMap<string, BlockGroup>;
  readonly diagnostics: readonly Diagnostic[];
}

const DYNAMIC = { dynamic: ["type"] };

const layouts = new WeakMap<BlockSchema, WeakMap<Body, BodyLayout>>();

export function layoutOf(body: Body, block: BlockSchema): BodyLayout {
  let byBody = layouts.get(block);
  if (!byBody) {
    byBody = new WeakMap();
    layouts.set(block, byBody);
  }
  let layout = byBody.get(body);
  if (!layout) {
    layout = analyse(body, block);
    byBody.set(body, layout);
  }
  return layout;
}

/** What a body may hold. */
interface Expectation {
  readonly blockTypes: ReadonlyMap<string, NestedBlockSchema>;
  readonly shape: BodyShape;
}

function expectationOf(block: BlockSchema, blockTypes: Expectation["blockTypes"]): Expectation {
  const names = [...block.attributes.keys()].filter((name) => !blockTypes.has(name));
  const labels = Array.from(blockTypes, ([name, { nesting }]) => [name, nesting === "map" ? ["key"] : []]);
  const required = names.filter((name) => block.attributes.get(name)?.required);
  return { blockTypes, shape: { attributes: names, required, blocks: { ...Object.fromEntries(labels), ...DYNAMIC } } };
}

const usualExpectations = new WeakMap<BlockSchema, Expectation>();

/** All bodies of a type share one, but for those that write an attribute as blocks. */
function expectationFor(body: Body, block: BlockSchema): Expectation {
  const asBlocks = attributesWrittenAsBlocks(body, block);
  if (asBlocks.size > 0) return expectationOf(block, new Map([...block.blocks, ...asBlocks]));
  const usual = usualExpectations.get(block) ?? expectationOf(block, new Map(block.blocks));
  usualExpectations.set(block, usual);
  return usual;
}

function analyse(body: Body, block: BlockSchema): BodyLayout {
  const { blockTypes, shape } = expectationFor(body, block);
  const content = body.content(shape);
  const diagnostics = [...content.diagnostics];

  const written = new Map<string, Argument>();
  for (const [name, { expression }] of content.attributes) {
    const schema = block.attributes.get(name);
    if (schema) written.set(name, { expression, schema, constraint: constraintOf(schema) });
  }

  const groups = new Map<string, BlockGroup>();
  for (const [name, schema] of blockTypes) if (schema.minimumItems) groups.set(name, { schema, sources: [] });
  for (const child of content.blocks) {
    const name = writtenType(child);
    const schema = blockTypes.get(name);
    if (!schema) {
      const detail = `Blocks of type "${name}" are not expected here.${didYouMean(name, blockTypes.keys())}`;
      diagnostics.push(error("Unsupported block type", detail, child.labelRanges[0]));
      continue;
    }
    const source =
      child.type === "dynamic"
        ? readDynamic(child, diagnostics, schema.nesting === "map" ? 1 : 0)
        : { body: child.body, range: child.headerRange, label: child.labels[0] };
    const group = groups.get(name) ?? { schema, sources: [], isAttribute: block.attributes.has(name) };
    groups.set(name, group);
    if (source) group.sources.push(source);
  }
  return { arguments: written, groups, diagnostics };
}

const writtenType = (block: Block): string => (block.type === "dynamic" ? (block.labels[0] ?? "") : block.type);

/** The attributes of a nested type may be left out unless they are required. */
function constraintOf({ type, nested }: AttributeSchema): Type {
  if (!nested) return type;
  const attributes = [...nested.attributes];
  const optional = new Set(attributes.filter(([, { required }]) => !required).map(([name]) => name));
  const types = attributes.map(([name, attribute]) => [name, constraintOf(attribute)] as const);
  return nestedType(nested.nesting, objectType(types, optional));
}

/**
 * Whether the schema could come from the legacy SDK, whose lists of objects may be written as blocks. That SDK has
 * neither nested attributes nor dynamic types.
 */
const mayBeLegacy = (block: BlockSchema): boolean =>
  !hasDynamic(block.type) &&
  [...block.attributes.values()].every(({ nested }) => !nested) &&
  [...block.blocks.values()].every((nested) => mayBeLegacy(nested.block));

function attributesWrittenAsBlocks(body: Body, block: BlockSchema): Map<string, NestedBlockSchema> {
  // In JSON only a dynamic block is certainly a block.
  const { blocks } =
    body.syntax === "native" ? body.everything() : body.partialContent({ attributes: [], blocks: DYNAMIC });
  const found = new Map<string, NestedBlockSchema>();
  for (const name of new Set(blocks.map(writtenType))) {
    const type = block.attributes.get(name)?.type;
    if ((type?.kind !== "list" && type?.kind !== "set") || type.element.kind !== "object") continue;
    const attributes = Array.from(type.element.attributes, ([key, type]) => [key, { type, optional: true }] as const);
    found.set(name, { nesting: type.kind, block: blockSchema(attributes) });
  }
  return found.size > 0 && mayBeLegacy(block) ? found : new Map();
}

/** Reads a `dynamic` block, or says what is wrong with it. `labelCount` is left out where no schema is at hand. */
export function readDynamic(block: Block, diagnostics: Diagnostic[], labelCount?: number): BlockSource | undefined {
  const content = block.body.content({
    attributes: labelCount === 0 ? ["for_each", "iterator"] : ["for_each", "iterator", "labels"],
    required: labelCount ? ["for_each", "labels"] : ["for_each"],
    blocks: { content: [] },
  });
  diagnostics.push(...content.diagnostics);
  const refuse = (detail: string, range: Range): undefined => {
    diagnostics.push(error("Invalid dynamic block", detail, range));
  };
  const [forEach, iteratorName, labelList] = ["for_each", "iterator", "labels"].map(
    (name) => content.attributes.get(name)?.expression,
  );
  if (!forEach || content.diagnostics.length > 0) return undefined;

  const [template, extra] = content.blocks;
  if (!template || extra) {
    return refuse('A dynamic block needs exactly one "content" block.', (extra ?? block).headerRange);
  }
  const iterator = iteratorName ? asKeyword(iteratorName) : writtenType(block);
  if (iterator === undefined) {
    return refuse("The iterator must be a single name, without quotes.", iteratorName?.range ?? block.headerRange);
  }
  const labels = labelList ? asList(labelList) : [];
  if (!labels || labels.length !== (labelCount ?? labels.length)) {
    return refuse("The labels must be a list in brackets, with one label.", labelList?.range ?? block.headerRange);
  }
  return { body: template.body, range: block.headerRange, repetition: { forEach, iterator, labels } };
}
