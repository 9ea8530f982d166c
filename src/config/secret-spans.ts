import { visitParts } from "../eval/references.js";
import { Lexer, type TokenKind } from "../syntax/lexer.js";
import { parseFile } from "../syntax/parse.js";
import type { Range, SourceFile } from "../syntax/source.js";
import type { Expression } from "../syntax/tree.js";
import { LIMITS } from "../values/limits.js";
import { MASK, mergedSpans, type Span } from "../values/secret-texts.js";
import { carrierOf, isTestFile } from "./tests/names.js";
import { keysInUrls } from "./url-keys.js";

/** Argument names that suggest a secret. Names must do, since source text is masked without any schema at hand. */
const CREDENTIAL = /(?:password|passphrase|secret|token|conn_str|(?:secret|access|api|private|customer)_key(?:_pem)?)$/;
const JSON_STRING = /"(?:\\.|[^"\\\n])*"?/g;

export const isCredentialName = (name: string): boolean => CREDENTIAL.test(name);

/** The strings and numbers that an expression spells out, but for the keys of its objects. */
export function literalsIn(expression: Expression): Range[] {
  const keys = new Set<Expression>();
  const ranges: Range[] = [];
  let quotedUntil = -1;
  visitParts(expression, (part) => {
    if (part.kind === "object") for (const { key } of part.items) keys.add(key);
    // The ranges inside a JSON string are only approximate.
    if (part.range.start < quotedUntil) return;
    if (part.kind === "jsonString") quotedUntil = part.range.end;
    const isText = part.kind === "jsonString" && !/^\$\{[^"{}]*\}$/.test(part.text);
    const value = part.kind === "literal" ? part.value : undefined;
    const isValue =
      value?.kind === "number" || value?.kind === "unknown" || (value?.kind === "string" && value.value !== "");
    if ((isText || isValue) && !keys.has(part)) ranges.push(part.range);
  });
  return ranges;
}

interface Token extends Span {
  readonly kind: TokenKind;
  readonly text: string;
  /** How many brackets and templates are open after it. */
  readonly depth: number;
}

function tokensOf(source: string): Token[] {
  const tokens: Token[] = [];
  for (const lexer = new Lexer(source); lexer.next() !== "end"; ) {
    const { kind, start, end, depth } = lexer;
    tokens.push({ kind, start, end, depth, text: source.slice(start, end) });
  }
  return tokens;
}

/** The tokens after this one, up to the end of the argument or of the brackets that it stands in. */
function following(tokens: readonly Token[], index: number, endsWithLine: boolean): Token[] {
  const depth = tokens[index]?.depth ?? 0;
  const isEnd = (token: Token | undefined): boolean =>
    !token || token.depth < depth || (endsWithLine && token.depth === depth && token.kind === "newline");
  let end = index + 1;
  while (!isEnd(tokens[end])) end++;
  return tokens.slice(index + 1, end);
}

const isLiteral = ({ kind }: Token): boolean => kind === "text" || kind === "number" || kind === "comment";

/** The span of an argument's whole value. It covers bare words too, as one may be the secret without its quotes. */
function wholeValue(tokens: readonly Token[]): Span[] {
  const value = tokens[0]?.kind === "=" ? tokens.slice(1) : tokens;
  const [first, last] = [value[0], value.at(-1)];
  return first && last && !(value.length === 1 && first.text === "null") ? [{ start: first.start, end: last.end }] : [];
}

const declaresSecret = (body: readonly Token[]): boolean =>
  body.some(
    ({ text, depth }, index) =>
      depth === 1 &&
      (text === "sensitive" || text === "ephemeral") &&
      body[index + 1]?.kind !== "(" &&
      body[index + 2]?.text !== "false",
  );

/** Whether a test file sets a secret under this name: for the module, for its own provider blocks, or by the look of it. */
const isSecretInTest = (name: string, isSecretVariable: (variable: string) => boolean): boolean =>
  isSecretVariable(name) || isSecretVariable(carrierOf({ kind: "var", name })) || isCredentialName(name);

/** The secrets in a file of native syntax. They are found by tokens, because a line with a syntax error has no tree. */
function nativeSpans(file: SourceFile, isSecretDefault: (variable: string) => boolean): Span[] {
  const tokens = tokensOf(file.text);
  const isBroken = parseFile(file).diagnostics.length > 0;
  const isTest = isTestFile(file);
  const spans: (readonly Span[])[] = [];
  let header: string[] = [];
  let isSecretBlock = false;
  let connectionDepth = Number.POSITIVE_INFINITY;
  for (const [index, { kind, text, depth }] of tokens.entries()) {
    const [type, label = ""] = header;
    if (kind === "newline" && depth === 0) header = [];
    if ((kind === "identifier" && depth === 0) || (kind === "text" && depth === 1 && header.length === 1))
      header.push(text);
    if (kind === "{" && depth === 1)
      isSecretBlock =
        declaresSecret(following(tokens, index, false)) || (type === "variable" && isSecretDefault(label));
    if (depth < connectionDepth)
      connectionDepth = kind === "{" && tokens[index - 1]?.text === "connection" ? depth : Number.POSITIVE_INFINITY;
    if (kind !== "identifier") continue;
    const next = tokens[index + 1]?.kind;
    const value = (): Token[] => following(tokens, index, true);
    if (text === "sensitive" && next === "(") spans.push(following(tokens, index + 1, false).filter(isLiteral));
    else if (isSecretBlock && depth === 1 && type === "variable" && text === "default") spans.push(wholeValue(value()));
    else if (isSecretBlock && depth === 1 && type === "output" && text === "value")
      spans.push(value().filter(isLiteral));
    else if (isTest && next === "=" && isSecretInTest(text, isSecretDefault)) spans.push(value().filter(isLiteral));
    else if (!isCredentialName(text) || tokens[index - 1]?.kind === ".") continue;
    // An argument outside any block is a setting in a file for -backend-config.
    else if (depth === 0 ? type === undefined : type === "terraform") spans.push(wholeValue(value()));
    else if (next === "=" && (type === "provider" || depth >= connectionDepth || isBroken))
      spans.push(value().filter(isLiteral));
  }
  return spans.flat();
}

const spansOf = (text: string, pattern: RegExp): Span[] =>
  Array.from(text.matchAll(pattern), ({ index, 0: found }) => ({ start: index, end: index + found.length }));

/** The strings that are not keys, and the bare words and numbers. */
const jsonValues = (text: string): Span[] =>
  spansOf(text, new RegExp(`${JSON_STRING.source}|[^\\s"{}[\\],:]+`, "g")).filter(
    ({ start, end }) => text[start] !== '"' || !/^\s*:/.test(text.slice(end, end + 80)),
  );

function jsonSpans(file: SourceFile, isSecretDefault: (variable: string) => boolean): Span[] {
  const { body, diagnostics } = parseFile(file);
  if (diagnostics.length > 0) return jsonValues(file.text);
  const { blocks } = body.partialContent({ attributes: [], blocks: { variable: ["name"], output: ["name"] } });
  const declared = blocks.flatMap(({ type, labels: [label = ""], body: inner }) => {
    const { attributes } = inner.everything();
    const isSet = (name: string): boolean => {
      const flag = attributes.get(name)?.expression.range;
      return flag !== undefined && !file.text.slice(flag.start, flag.end).includes("false");
    };
    const isSecret = isSet("sensitive") || isSet("ephemeral") || (type === "variable" && isSecretDefault(label));
    const value = attributes.get(type === "variable" ? "default" : "value")?.expression;
    return isSecret && value ? literalsIn(value) : [];
  });
  const named = jsonValues(file.text).filter(({ start, end }) => {
    const key = /"(\w+)"\s*:\s*$/.exec(file.text.slice(Math.max(0, start - 80), start))?.[1] ?? "";
    const isSecret = isTestFile(file) ? isSecretInTest(key, isSecretDefault) : isCredentialName(key);
    return isSecret || /\bsensitive\s*\(/.test(file.text.slice(start, end));
  });
  return [...declared, ...named];
}

/** Finding the secrets in a file takes about a hundred times its size, so all of a larger one counts as secret. */
export const isTooLargeToSearch = ({ text }: SourceFile): boolean => text.length > LIMITS.snippetBytes;

const allOf = ({ text }: SourceFile): Span[] => [{ start: 0, end: text.length }];

const isJson = ({ name }: SourceFile): boolean => name.endsWith(".json");

export function commentsIn(file: SourceFile): Span[] {
  if (isTooLargeToSearch(file)) return allOf(file);
  if (isJson(file)) return [];
  return tokensOf(file.text).flatMap(({ kind, start, end }) => (kind === "comment" ? { start: start + 1, end } : []));
}

function valuesIn(file: SourceFile): Span[] {
  if (isTooLargeToSearch(file)) return allOf(file);
  return isJson(file) ? jsonValues(file.text) : tokensOf(file.text).filter(isLiteral);
}

/** The secrets that a file's own text gives away, and the defaults of any further variables that are known to be secret. */
export function declaredSecrets(file: SourceFile, isSecretDefault = (_variable: string): boolean => false): Span[] {
  if (isTooLargeToSearch(file)) return allOf(file);
  return [...(isJson(file) ? jsonSpans : nativeSpans)(file, isSecretDefault), ...keysInUrls(file.text)];
}

/** Those of these spans that lie in a value or a comment, and not in the names that make up the code. */
export function amongValues(file: SourceFile, spans: readonly Span[]): Span[] {
  const values = spans.length > 0 ? valuesIn(file) : [];
  return spans.filter(({ start, end }) => values.some((value) => value.start < end && start < value.end));
}

const spansByFile = new WeakMap<SourceFile, readonly Span[]>();

/** All that is masked in a file. In a file of variable values, that is every value. */
function secretSpansOf(file: SourceFile): readonly Span[] {
  const spans =
    spansByFile.get(file) ?? mergedSpans(file.holdsValues ? valuesIn(file) : (file.hidden ?? declaredSecrets(file)));
  spansByFile.set(file, spans);
  return spans;
}

/** The parts of a file to mask when this range of it is shown. */
export function hiddenSpans({ file, start, end }: Range): readonly Span[] {
  const spans = secretSpansOf(file);
  if (!file.holdsValues || isTooLargeToSearch(file)) return spans;
  return mergedSpans([...spans.filter((span) => span.end <= start || end <= span.start), ...(file.hidden ?? [])]);
}

/** A text, or a part of it, with a placeholder for each hidden span in it. It keeps its line breaks, and so its line numbers. */
export function withoutSpans(
  text: string,
  hidden: readonly Span[],
  { start, end }: Span = { start: 0, end: text.length },
): string {
  let shown = "";
  let position = start;
  for (const span of hidden.filter((it) => it.end > start && it.start < end)) {
    const secret = text.slice(Math.max(start, span.start), Math.min(end, span.end));
    const quote = /^".*"$/s.test(secret) ? '"' : "";
    const lineBreaks = (secret.match(/\r?\n/g) ?? []).join("");
    shown += text.slice(position, Math.max(start, span.start)) + quote + MASK + quote + lineBreaks;
    position = Math.min(end, span.end);
  }
  return shown + text.slice(position, end);
}

/** The text of a range without its secrets. */
export const shownText = (range: Range): string => withoutSpans(range.file.text, hiddenSpans(range), range);
