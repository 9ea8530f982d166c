import { isIdentifier } from "../../syntax/identifier.js";
import { joinBodies } from "../../syntax/merged-body.js";
import { parseQuotedExpression } from "../../syntax/parse.js";
import { textOf } from "../../syntax/source.js";
import { asKeyword, asList } from "../../syntax/static.js";
import type { Attribute, Block, Body, BodyContent, Expression } from "../../syntax/tree.js";
import { constantBool, constantString } from "../constant.js";
import type { DiagnosticCollector } from "../diagnostic-collector.js";
import type { DeclaredAt } from "../module.js";

/** Reads a block's arguments and nested blocks. A malformed one is reported, and then reads as absent. */
export class Fields {
  constructor(
    private readonly content: BodyContent,
    readonly problems: DiagnosticCollector,
  ) {
    problems.add(content.diagnostics);
  }

  attribute(name: string): Attribute | undefined {
    return this.content.attributes.get(name);
  }

  expression(name: string): Expression | undefined {
    return this.attribute(name)?.expression;
  }

  /** Reads an argument with the given function. A DiagnosticError that it throws is reported. */
  read<Result>(name: string, read: (expression: Expression, name: string) => Result): Result | undefined {
    const expression = this.expression(name);
    return expression && this.problems.attempt(() => read(expression, name));
  }

  string(name: string): string | undefined {
    return this.read(name, constantString);
  }

  bool(name: string): boolean | undefined {
    return this.read(name, constantBool);
  }

  keyword<Word extends string>(name: string, words: readonly Word[]): Word | undefined {
    return this.read(name, (expression) => {
      const written = asKeyword(unquoted(expression, this.problems));
      const detail = `It must be the bare word ${words.join(" or ")}.`;
      return (
        words.find((word) => word === written) ?? this.problems.error(`Invalid "${name}"`, detail, expression.range)
      );
    });
  }

  /** Reads each item of a list that is written out. */
  list<Item>(name: string, readItem: (expression: Expression) => Item | undefined): Item[] {
    const expression = this.expression(name);
    if (!expression) return [];
    const items = asList(expression);
    if (!items) this.problems.error(`Invalid "${name}"`, "It must be a list written out in [ and ].", expression.range);
    return (items ?? []).flatMap((item) => this.problems.attempt(() => readItem(item)) ?? []);
  }

  blocks(type: string): Block[] {
    return this.content.blocks.filter((block) => block.type === type);
  }

  singleBlock(type: string): Block | undefined {
    const [first, second] = this.blocks(type);
    if (first && second) this.problems.duplicate(`${type} block`, second.headerRange, first.headerRange);
    return first;
  }

  /** Adds the content of the `_` block, where a name is never taken for a meta-argument. */
  withEscaped(remainder: Body): Body {
    const escaped = this.singleBlock("_");
    return escaped ? joinBodies(remainder, escaped.body) : remainder;
  }

  refuseBlocks(type: string, summary: string, detail: string): void {
    for (const block of this.blocks(type)) this.problems.error(summary, detail, block.headerRange);
  }

  refuseAttribute(name: string, summary: string, detail: string): void {
    const attribute = this.attribute(name);
    if (attribute) this.problems.error(summary, detail, attribute.nameRange);
  }
}

export const declaredAt = (block: Block): DeclaredAt => ({ range: block.headerRange, extent: block.range });

/** A block's name label. It is reported unless it is an identifier, since expressions must be able to refer to it. */
export function nameOf(block: Block, problems: DiagnosticCollector, index = 0): string {
  const name = block.labels[index] ?? "";
  if (!isIdentifier(name)) {
    const detail =
      "A name starts with a letter or an underscore, and holds only letters, digits, underscores and dashes.";
    problems.error(`Invalid name in ${block.type} block`, detail, block.labelRanges[index]);
  }
  return name;
}

/** Before Terraform 0.12 references and keywords were quoted. That still works, with a warning. */
export function unquoted(expression: Expression, problems: DiagnosticCollector): Expression {
  if (expression.kind !== "literal" || expression.value.kind !== "string") return expression;
  const parsed = parseQuotedExpression(expression.value.value, expression.range);
  // The key of an object is a string even where it is written bare.
  if (textOf(expression.range).startsWith('"')) {
    problems.warning(
      "Quoted reference",
      "This is a reference or a keyword, not text. Remove the quotes.",
      expression.range,
    );
  }
  return parsed;
}
