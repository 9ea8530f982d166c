import { labelsOf, missingArguments, repeatedArgument } from "./body-errors.js";
import { type Diagnostic, error } from "./diagnostic.js";
import type { Range } from "./source.js";
import { placeOf, spanning } from "./source.js";
import { didYouMean } from "./suggest.js";
import type { Attribute, Block, Body, BodyContent, BodyShape, Expression } from "./tree.js";

const COMMENT = "//";

const isNull = (value: Expression): boolean => value.kind === "literal" && value.value.kind === "null";

/** The properties of an object, or of each object in an array, in order and with repeats. */
function propertiesOf(value: Expression, diagnostics: Diagnostic[]): Attribute[] {
  const properties: Attribute[] = [];
  if (isNull(value)) return properties;
  for (const object of value.kind === "tuple" ? value.items : [value]) {
    if (object.kind !== "object") {
      diagnostics.push(error("Wrong kind of JSON value", "An object is needed here.", object.range));
      continue;
    }
    for (const { key, value: expression } of object.items) {
      if (key.kind !== "jsonString") continue;
      const range = spanning(key.range, expression.range);
      properties.push({ name: key.text, expression, nameRange: key.range, range });
    }
  }
  return properties;
}

export function jsonBody(value: Expression, diagnostics: Diagnostic[]): Body {
  const properties = propertiesOf(value, diagnostics).filter(({ name }) => name !== COMMENT);
  return new JsonBody(properties, value.range);
}

/** A key may be repeated where it stands for a block, but not within a value. */
export function checkRepeatedKeys(value: Expression, diagnostics: Diagnostic[]): void {
  if (value.kind === "tuple") for (const item of value.items) checkRepeatedKeys(item, diagnostics);
  if (value.kind !== "object") return;
  const seen = new Map<string, Range>();
  for (const { name, nameRange, expression } of propertiesOf(value, diagnostics)) {
    const earlier = seen.get(name);
    if (earlier) diagnostics.push(error("Duplicate key", `This key is already set at ${placeOf(earlier)}.`, nameRange));
    else seen.set(name, nameRange);
    checkRepeatedKeys(expression, diagnostics);
  }
}

class JsonBody implements Body {
  readonly syntax = "json";

  constructor(
    private readonly properties: readonly Attribute[],
    readonly range: Range,
  ) {}

  content(shape: BodyShape): BodyContent {
    const { attributes, blocks, diagnostics, remainder } = this.partialContent(shape);
    for (const { name, nameRange } of remainder.properties) {
      const advice = didYouMean(name, [...shape.attributes, ...Object.keys(shape.blocks ?? {})]);
      const detail = `There is no argument or block named "${name}" here.${advice}`;
      diagnostics.push(error("Unsupported argument", detail, nameRange));
    }
    return { attributes, blocks, diagnostics };
  }

  partialContent(shape: BodyShape): BodyContent & { diagnostics: Diagnostic[]; remainder: JsonBody } {
    const attributes = new Map<string, Attribute>();
    const blocks: Block[] = [];
    const diagnostics: Diagnostic[] = [];
    const others: Attribute[] = [];
    for (const property of this.properties) {
      const labels = labelsOf(shape, property.name);
      if (shape.attributes.includes(property.name) || shape.required?.includes(property.name)) {
        addAttribute(attributes, property, diagnostics);
        checkRepeatedKeys(property.expression, diagnostics);
      } else if (labels) collectBlocks(property.name, labels, [], property.expression, blocks, diagnostics);
      else others.push(property);
    }
    diagnostics.push(...missingArguments(shape, attributes, this.range));
    return { attributes, blocks, diagnostics, remainder: new JsonBody(others, this.range) };
  }

  everything(): BodyContent {
    const attributes = new Map<string, Attribute>();
    const diagnostics: Diagnostic[] = [];
    for (const property of this.properties) addAttribute(attributes, property, diagnostics);
    return { attributes, blocks: [], diagnostics };
  }
}

function addAttribute(attributes: Map<string, Attribute>, attribute: Attribute, diagnostics: Diagnostic[]): void {
  const earlier = attributes.get(attribute.name);
  if (earlier) diagnostics.push(repeatedArgument(attribute, earlier));
  else attributes.set(attribute.name, attribute);
}

/** Each label is one more level of objects. `path` holds the properties passed through so far. */
function collectBlocks(
  type: string,
  labelNames: readonly string[],
  path: readonly Attribute[],
  value: Expression,
  blocks: Block[],
  diagnostics: Diagnostic[],
): void {
  if (path.length < labelNames.length) {
    const properties = propertiesOf(value, diagnostics);
    if (properties.length === 0) {
      const detail = `A property is needed here, whose name is the ${labelNames[path.length]} of the ${type} block.`;
      diagnostics.push(error("Missing block label", detail, value.range));
    }
    for (const property of properties) {
      collectBlocks(type, labelNames, [...path, property], property.expression, blocks, diagnostics);
    }
  } else if (!isNull(value)) {
    const labels = path.map(({ name }) => name);
    const labelRanges = path.map(({ nameRange }) => nameRange);
    const headerRange = { ...value.range, end: value.range.start + 1 };
    for (const item of value.kind === "tuple" ? value.items : [value]) {
      blocks.push({ type, labels, labelRanges, body: jsonBody(item, diagnostics), headerRange, range: item.range });
    }
  }
}
