import { labelsOf, missingArguments } from "./body-errors.js";
import { type Diagnostic, error } from "./diagnostic.js";
import type { Range } from "./source.js";
import { didYouMean } from "./suggest.js";
import type { Attribute, Block, Body, BodyContent, BodyShape } from "./tree.js";

export class NativeBody implements Body {
  readonly syntax = "native";

  constructor(
    private readonly attributes: ReadonlyMap<string, Attribute>,
    private readonly blocks: readonly Block[],
    readonly range: Range,
  ) {}

  content(shape: BodyShape): BodyContent {
    const { attributes, blocks, diagnostics, remainder } = this.partialContent(shape);
    for (const attribute of remainder.attributes.values()) diagnostics.push(unexpectedAttribute(attribute, shape));
    for (const block of remainder.blocks) diagnostics.push(unexpectedBlock(block, shape));
    return { attributes, blocks, diagnostics };
  }

  partialContent(shape: BodyShape): BodyContent & { diagnostics: Diagnostic[]; remainder: NativeBody } {
    const { expected: attributes, others: otherAttributes } = sortOut(this.attributes, shape);
    const diagnostics = shape.required ? missingArguments(shape, attributes, this.range) : [];
    const blocks: Block[] = [];
    const otherBlocks: Block[] = [];
    for (const block of this.blocks) {
      const labels = labelsOf(shape, block.type);
      if (!labels) otherBlocks.push(block);
      else if (labels.length === block.labels.length) blocks.push(block);
      else diagnostics.push(wrongLabels(block, labels));
    }
    return { attributes, blocks, diagnostics, remainder: new NativeBody(otherAttributes, otherBlocks, this.range) };
  }

  everything(): BodyContent {
    return { attributes: this.attributes, blocks: this.blocks, diagnostics: [] };
  }
}

type Attributes = ReadonlyMap<string, Attribute>;

const NO_ATTRIBUTES: Attributes = new Map();

/** Mostly all of a body's arguments are on one side, which then needs no copy. */
function sortOut(attributes: Attributes, shape: BodyShape): { expected: Attributes; others: Attributes } {
  const isExpected = (name: string): boolean =>
    shape.attributes.includes(name) || shape.required?.includes(name) === true;
  let count = 0;
  for (const name of attributes.keys()) if (isExpected(name)) count++;
  if (count === attributes.size) return { expected: attributes, others: NO_ATTRIBUTES };
  if (count === 0) return { expected: NO_ATTRIBUTES, others: attributes };
  const expected = new Map<string, Attribute>();
  const others = new Map<string, Attribute>();
  for (const [name, attribute] of attributes) (isExpected(name) ? expected : others).set(name, attribute);
  return { expected, others };
}

function unexpectedAttribute({ name, nameRange }: Attribute, shape: BodyShape): Diagnostic {
  const advice = labelsOf(shape, name)
    ? ` It is a block: write ${name} { ... } without "=".`
    : didYouMean(name, shape.attributes);
  return error("Unsupported argument", `There is no argument named "${name}" here.${advice}`, nameRange);
}

function unexpectedBlock({ type, headerRange }: Block, shape: BodyShape): Diagnostic {
  const advice = shape.attributes.includes(type)
    ? ` It is an argument: write ${type} = ... instead.`
    : didYouMean(type, Object.keys(shape.blocks ?? {}));
  const range = { ...headerRange, end: headerRange.start + type.length };
  return error("Unsupported block type", `There is no block of type "${type}" here.${advice}`, range);
}

function wrongLabels(block: Block, labels: readonly string[]): Diagnostic {
  const form = [block.type, ...labels.map((label) => `"${label.toUpperCase()}"`)].join(" ");
  const extra = block.labelRanges[labels.length];
  const summary = extra ? "Too many block labels" : "Missing block label";
  return error(summary, `This block is written as ${form} { ... }.`, extra ?? block.headerRange);
}
