import { repeatedArgument } from "./body-errors.js";
import { type Diagnostic, diagnosticsOf, error, fail } from "./diagnostic.js";
import { unescapeQuoted } from "./escapes.js";
import { readExpression } from "./expression-parser.js";
import { NativeBody } from "./native-body.js";
import type { Range } from "./source.js";
import type { Tokens } from "./tokens.js";
import type { Attribute, Block, Body } from "./tree.js";

/** Past this many errors the file is probably not HCL at all. */
const MAXIMUM_ERRORS = 25;

/** Reads a whole file. After a mistake it goes on at the next argument or block. */
export function readFileBody(tokens: Tokens, diagnostics: Diagnostic[]): Body {
  const { file } = tokens;
  const { attributes, blocks } = readItems(tokens, diagnostics, 0);
  return new NativeBody(attributes, blocks, { file, start: 0, end: file.text.length });
}

interface Items {
  readonly attributes: Map<string, Attribute>;
  readonly blocks: Block[];
}

/** `level` is the number of blocks around the items. */
function readItems(tokens: Tokens, diagnostics: Diagnostic[], level: number): Items {
  const items: Items = { attributes: new Map(), blocks: [] };
  while (!tokens.at("end") && !(level > 0 && tokens.at("}")) && diagnostics.length < MAXIMUM_ERRORS) {
    if (tokens.accept("newline")) continue;
    try {
      readItem(tokens, diagnostics, level, items);
    } catch (caught) {
      diagnostics.push(...diagnosticsOf(caught));
      skipItem(tokens, level);
    }
  }
  return items;
}

/** Recovers from a mistake: skips to the end of the argument or block that holds it. */
function skipItem(tokens: Tokens, level: number): void {
  tokens.linesMatter = true;
  tokens.nesting = level;
  while (!tokens.at("end") && tokens.openBrackets >= level) {
    if (tokens.at("newline") && tokens.openBrackets === level) return;
    tokens.advance();
  }
}

function readItem(tokens: Tokens, diagnostics: Diagnostic[], level: number, items: Items): void {
  const nameRange = tokens.range;
  const name = tokens.identifier("the name of an argument or a block, without quotes");
  if (tokens.at("=")) {
    const attribute = readAttribute(tokens, name, nameRange);
    const earlier = items.attributes.get(name);
    if (earlier) diagnostics.push(repeatedArgument(attribute, earlier));
    else items.attributes.set(name, attribute);
  } else items.blocks.push(readBlock(tokens, diagnostics, level, name, nameRange));
  if (!tokens.at("end")) tokens.expect("newline", "a new line, as each argument and block has its own");
}

function readAttribute(tokens: Tokens, name: string, nameRange: Range): Attribute {
  tokens.expect("=", '"=" (a block on one line can hold only one argument)');
  const expression = readExpression(tokens);
  return { name, expression, nameRange, range: tokens.since(nameRange.start) };
}

function readBlock(tokens: Tokens, diagnostics: Diagnostic[], level: number, type: string, typeRange: Range): Block {
  const labels: string[] = [];
  const labelRanges: Range[] = [];
  while (!tokens.at("{")) {
    const { start } = tokens;
    const expected = labels.length === 0 ? '"=" for an argument or "{" for a block' : '"{" or another label';
    labels.push(tokens.at("openQuote") ? readQuotedLabel(tokens) : tokens.identifier(expected));
    labelRanges.push(tokens.since(start));
  }
  const headerRange = tokens.since(typeRange.start);
  const brace = tokens.range;
  const errorsBefore = diagnostics.length;
  tokens.descend();
  tokens.advance();
  const spansLines = tokens.at("newline") || tokens.at("end") || tokens.at("}");
  const { attributes, blocks } = spansLines ? readItems(tokens, diagnostics, level + 1) : readSingleLine(tokens);
  // An earlier mistake may have swallowed the brace.
  if (!tokens.accept("}") && diagnostics.length === errorsBefore) {
    diagnostics.push(error("Unclosed block", 'The file ends before this block does. Add the missing "}".', brace));
  }
  tokens.nesting = level;
  const body = new NativeBody(attributes, blocks, tokens.since(brace.start));
  return { type, labels, labelRanges, body, headerRange, range: tokens.since(typeRange.start) };
}

function readSingleLine(tokens: Tokens): Items {
  const nameRange = tokens.range;
  const attribute = readAttribute(tokens, tokens.identifier("an argument or a new line"), nameRange);
  if (!tokens.at("}")) tokens.refuse('"}" (for more than one argument, start a new line after "{")');
  return { attributes: new Map([[attribute.name, attribute]]), blocks: [] };
}

function readQuotedLabel(tokens: Tokens): string {
  tokens.advance();
  const label = tokens.at("text") ? unescapeQuoted(tokens.text, tokens.range) : "";
  tokens.accept("text");
  if (tokens.at("${") || tokens.at("%{")) {
    fail("Invalid block label", "A label is fixed text, so it cannot hold a template sequence.", tokens.range);
  }
  tokens.expect("closeQuote", "the closing quote of the label");
  return label;
}
