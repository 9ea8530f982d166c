// Expressions and templates. They are parsed in one file because each can hold the other.

import { boolValue, nullValue, numberValue, stringValue } from "../values/construct.js";
import { LIMITS } from "../values/limits.js";
import { parseNumber } from "../values/number.js";
import type { Value } from "../values/value.js";
import { COLLECTION_EXTENT } from "../values/value.js";
import { fail } from "./diagnostic.js";
import { unescapeQuoted, unescapeText } from "./escapes.js";
import type { TokenKind } from "./lexer.js";
import { literalAt } from "./literal.js";
import type { Range } from "./source.js";
import { spanning } from "./source.js";
import { didYouMean } from "./suggest.js";
import { assembleTemplate, LEADING_SPACE, type Piece, removeIndentation } from "./template-assembly.js";
import type { Opening, Tokens } from "./tokens.js";
import type { BinaryOperator, Expression, ForExpression, ObjectItem, Step } from "./tree.js";

const OPERATOR_LEVELS: readonly (readonly BinaryOperator[])[] = [
  ["||"],
  ["&&"],
  ["==", "!="],
  ["<", "<=", ">", ">="],
  ["+", "-"],
  ["*", "/", "%"],
];

const PRECEDENCE: ReadonlyMap<TokenKind, number> = new Map(
  OPERATOR_LEVELS.flatMap((operators, level) => operators.map((operator) => [operator, level] as const)),
);

export const KEYWORD_VALUES: ReadonlyMap<string, Value> = new Map<string, Value>([
  ["true", boolValue(true)],
  ["false", boolValue(false)],
  ["null", nullValue()],
]);

export function readExpression(tokens: Tokens): Expression {
  const { start, nesting } = tokens;
  tokens.descend();
  let expression = readOperations(tokens, 0);
  if (tokens.accept("?")) {
    const whenTrue = readExpression(tokens);
    tokens.expect(":", '":" and the result for a false condition');
    const whenFalse = readExpression(tokens);
    expression = { kind: "conditional", condition: expression, whenTrue, whenFalse, range: tokens.since(start) };
  }
  tokens.nesting = nesting;
  return expression;
}

/** Reads binary operations by precedence climbing, taking only operators of the level `lowest` or tighter. */
function readOperations(tokens: Tokens, lowest: number): Expression {
  const { start, nesting } = tokens;
  let left = readAccesses(tokens, readTerm(tokens));
  tokens.nesting = nesting;
  for (;;) {
    const level = PRECEDENCE.get(tokens.kind);
    if (level === undefined || level < lowest) return left;
    const operator = tokens.kind as BinaryOperator;
    tokens.advance();
    tokens.descend();
    const right = readOperations(tokens, level + 1);
    tokens.nesting = nesting;
    left = { kind: "binary", operator, left, right, range: tokens.since(start) };
  }
}

function readTerm(tokens: Tokens): Expression {
  const { start, kind } = tokens;
  switch (kind) {
    case "identifier":
      return readName(tokens);
    case "number":
      return literalAt(readNumber(tokens), tokens.since(start));
    case "openQuote":
    case "openHeredoc":
      return readTemplate(tokens);
    case "[":
      return readTuple(tokens);
    case "{":
      return readObject(tokens);
    case "(": {
      const opening = tokens.open(false);
      const inner = readExpression(tokens);
      tokens.close(opening, ")", '")"');
      return { kind: "parentheses", inner, range: tokens.since(start) };
    }
    case "-":
    case "!": {
      tokens.advance();
      tokens.descend();
      const operand = readAccesses(tokens, readTerm(tokens));
      return { kind: "unary", operator: kind, operand, range: tokens.since(start) };
    }
    default:
      return tokens.refuse("an expression");
  }
}

export function numberLiteral(text: string, range: Range): Value {
  const number = parseNumber(text);
  if (number === undefined)
    fail(
      "Invalid number",
      `This number is malformed, or its exponent is past cairn's limit of ±${LIMITS.exponent}.`,
      range,
    );
  return numberValue(number);
}

function readNumber(tokens: Tokens): Value {
  const value = numberLiteral(tokens.text, tokens.range);
  tokens.advance();
  return value;
}

function readName(tokens: Tokens): Expression {
  const { start } = tokens;
  let name = tokens.identifier("a name");
  if (!tokens.at("(") && !tokens.at("::")) {
    const value = KEYWORD_VALUES.get(name);
    const range = tokens.since(start);
    return value ? { kind: "literal", value, range } : { kind: "traversal", root: name, steps: [], range };
  }
  while (tokens.accept("::")) name += `::${tokens.identifier('the name of a function after "::"')}`;
  const nameRange = tokens.since(start);
  if (!tokens.at("(")) tokens.refuse('"(" and the arguments of the function');
  const opening = tokens.open(false);
  const items = readItems(tokens, opening, ")");
  const expandFinal = items.length > 0 && tokens.accept("...");
  tokens.close(opening, ")", expandFinal ? '")", as only the last argument can be expanded' : 'a comma or ")"');
  return { kind: "call", name, nameRange, arguments: items, expandFinal, range: tokens.since(start) };
}

function readItems(tokens: Tokens, opening: Opening, closer: TokenKind): Expression[] {
  const items: Expression[] = [];
  while (!tokens.at(closer)) {
    tokens.refuseEndWithin(opening);
    items.push(readExpression(tokens));
    if (!tokens.accept(",")) break;
  }
  return items;
}

function readTuple(tokens: Tokens): Expression {
  tokens.count(COLLECTION_EXTENT - 1);
  const opening = tokens.open(false);
  if (tokens.atWord("for")) return readFor(tokens, opening, "]");
  const items = readItems(tokens, opening, "]");
  tokens.close(opening, "]", 'a comma or "]"');
  return { kind: "tuple", items, range: tokens.since(opening.start) };
}

function readObject(tokens: Tokens): Expression {
  tokens.count(COLLECTION_EXTENT - 1);
  const opening = tokens.open(false);
  if (tokens.atWord("for")) return readFor(tokens, opening, "}");
  tokens.linesMatter = true;
  const items: ObjectItem[] = [];
  while (!tokens.at("}")) {
    if (tokens.accept("newline")) continue;
    tokens.refuseEndWithin(opening);
    const key = readKey(tokens);
    if (!tokens.accept(":")) tokens.expect("=", '"=" after the key (a key that is not a plain name needs quotes)');
    items.push({ key, value: readExpression(tokens) });
    if (!tokens.accept(",") && !tokens.accept("newline")) break;
  }
  tokens.close(opening, "}", 'a comma, a new line or "}"');
  return { kind: "object", items, range: tokens.since(opening.start) };
}

function readKey(tokens: Tokens): Expression {
  const word = tokens.at("identifier") ? tokens.text : undefined;
  const key = readExpression(tokens);
  const isBare = word !== undefined && key.range.end - key.range.start === word.length;
  return isBare ? { kind: "literal", value: stringValue(word), range: key.range } : key;
}

/** Reads `for key, value in collection`, which templates share. */
function readForHead(tokens: Tokens): Pick<ForExpression, "keyName" | "valueName" | "collection"> {
  tokens.advance();
  const first = tokens.identifier('a name for each item after "for"');
  const second = tokens.accept(",") ? tokens.identifier("a name for each value after the comma") : undefined;
  if (!tokens.atWord("in")) tokens.refuse('"in"');
  tokens.advance();
  const collection = readExpression(tokens);
  return { keyName: second === undefined ? undefined : first, valueName: second ?? first, collection };
}

function readFor(tokens: Tokens, opening: Opening, closer: "]" | "}"): Expression {
  const head = readForHead(tokens);
  tokens.expect(":", '":" after the collection');
  let key: Expression | undefined;
  if (closer === "}") {
    key = readExpression(tokens);
    tokens.expect("=>", '"=>" and a value, since braces build an object');
  }
  const value = readExpression(tokens);
  const grouped = closer === "}" && tokens.accept("...");
  let condition: Expression | undefined;
  if (tokens.atWord("if")) {
    tokens.advance();
    condition = readExpression(tokens);
  }
  tokens.close(opening, closer, `"${closer}" to end the "for" expression`);
  return { kind: "for", ...head, key, value, condition, grouped, range: tokens.since(opening.start) };
}

/** Reads the attributes, indexes and splats that follow a term. */
function readAccesses(tokens: Tokens, term: Expression): Expression {
  if (!tokens.at(".") && !tokens.at("[")) return term;
  const { start } = term.range;
  let source = term;
  let steps: Step[] = [];
  // The collection before a pending `.*`. The dotted steps that follow apply to each of its elements.
  let splatted: Expression | undefined;
  const foldSteps = (): Expression => {
    const stepped = withSteps(source, steps);
    const range = { ...stepped.range, start };
    source = splatted ? { kind: "splat", source: splatted, each: stepped, range } : stepped;
    steps = [];
    splatted = undefined;
    return source;
  };
  for (;;) {
    const stepStart = tokens.start;
    if (tokens.accept(".")) {
      if (tokens.at("*") && !splatted) {
        tokens.advance();
        tokens.descend();
        splatted = foldSteps();
        source = { kind: "splatItem", range: tokens.since(stepStart) };
      } else steps.push(readDottedStep(tokens, stepStart));
      continue;
    }
    if (!tokens.at("[")) return foldSteps();
    if (splatted) foldSteps();
    const opening = tokens.open(false);
    if (tokens.accept("*")) {
      tokens.close(opening, "]", '"]" after "[*"');
      tokens.descend();
      const each = readAccesses(tokens, { kind: "splatItem", range: tokens.since(stepStart) });
      return { kind: "splat", source: foldSteps(), each, range: tokens.since(start) };
    }
    const key = readExpression(tokens);
    tokens.close(opening, "]", '"]" after the index');
    if (key.kind === "literal") steps.push({ kind: "index", key: key.value, range: tokens.since(stepStart) });
    else {
      tokens.descend();
      source = { kind: "index", collection: foldSteps(), key, range: tokens.since(start) };
    }
  }
}

function readDottedStep(tokens: Tokens, start: number): Step {
  if (!tokens.at("number")) {
    return { kind: "attribute", name: tokens.identifier('an attribute name after "."'), range: tokens.since(start) };
  }
  if (tokens.text.includes(".")) {
    fail("Invalid index", "Two indexes in a row cannot be written with dots. Use brackets: [0][1].", tokens.range);
  }
  return { kind: "index", key: readNumber(tokens), range: tokens.since(start) };
}

function withSteps(source: Expression, steps: readonly Step[]): Expression {
  const last = steps.at(-1);
  if (!last) return source;
  const range = { file: source.range.file, start: source.range.start, end: last.range.end };
  if (source.kind === "traversal") return { kind: "traversal", root: source.root, steps, range };
  return { kind: "relative", source, steps, range };
}

const DIRECTIVES = ["if", "else", "endif", "for", "endfor"];

/** Reads a quoted string or a heredoc. */
function readTemplate(tokens: Tokens): Expression {
  const opener = tokens.range;
  const quoted = tokens.at("openQuote");
  const introduction = quoted ? "" : tokens.text.trimEnd();
  const opening = tokens.open(true);
  const pieces = readPieces(tokens, quoted);
  if (quoted && !tokens.at("closeQuote")) {
    const detail =
      'A quoted string must end on its line. Add the closing quote; for several lines use "\\n" or a heredoc.';
    fail("Unclosed string", detail, tokens.at("end") ? opener : tokens.range);
  }
  if (tokens.at("end")) {
    const marker = introduction.replace(/^<<-?/, "");
    const detail = `A heredoc ends with a line that holds only ${marker}, and that line needs a newline after it too.`;
    fail("Unclosed heredoc", detail, spanning(opener, tokens.range));
  }
  tokens.linesMatter = opening.linesMattered;
  tokens.advance();
  const range = tokens.since(opening.start);
  if (introduction.startsWith("<<-")) removeIndentation(pieces);
  return assembleTemplate(pieces, range);
}

/** Reads text that is a template from its start to its end. */
export function readBareTemplate(tokens: Tokens): Expression {
  const { start } = tokens;
  const pieces = readPieces(tokens, false);
  return assembleTemplate(pieces, { ...tokens.range, start });
}

function readPieces(tokens: Tokens, quoted: boolean): Piece[] {
  const pieces: Piece[] = [];
  const { nesting } = tokens;
  let stripNext = false;
  for (;;) {
    if (tokens.at("text")) {
      const { range } = tokens;
      const text = quoted ? unescapeQuoted(tokens.text, range) : unescapeText(tokens.text);
      pieces.push({ kind: "text", text: stripNext ? text.replace(LEADING_SPACE, "") : text, range });
      stripNext = false;
      tokens.advance();
      continue;
    }
    if (!tokens.at("${") && !tokens.at("%{")) break;
    const previous = pieces.at(-1);
    if (tokens.text.endsWith("~") && previous?.kind === "text") previous.text = previous.text.trimEnd();
    const interpolates = tokens.at("${");
    const range = tokens.range;
    const opening = tokens.open(false);
    const piece: Piece = interpolates
      ? { kind: "interpolation", expression: readExpression(tokens), range }
      : readDirective(tokens, range);
    stripNext = tokens.text === "~}";
    const hint = tokens.at(":") ? ' (write "$${" for text that is no interpolation)' : "";
    tokens.close(opening, "closeSequence", `"}"${hint}`);
    pieces.push({ ...piece, range: tokens.since(opening.start) });
    if (piece.kind === "if" || piece.kind === "for") tokens.descend();
    if (piece.kind === "endif" || piece.kind === "endfor") tokens.nesting = Math.max(nesting, tokens.nesting - 1);
  }
  tokens.nesting = nesting;
  return pieces;
}

function readDirective(tokens: Tokens, range: Range): Piece {
  if (tokens.atWord("for")) return { kind: "for", head: readForHead(tokens), range };
  const wordRange = tokens.range;
  const word = tokens.identifier('"if" or "for" (write "%%{" for text that is no directive)');
  if (word === "if") return { kind: "if", condition: readExpression(tokens), range };
  if (word === "else" || word === "endif" || word === "endfor") return { kind: word, range };
  const advice = didYouMean(word, DIRECTIVES) || ' Write "%%{" for text that is no directive.';
  return fail("Unknown template directive", `The directives are ${DIRECTIVES.join(", ")}.${advice}`, wordRange);
}
