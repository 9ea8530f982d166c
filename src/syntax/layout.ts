import { Lexer, type TokenKind } from "./lexer.js";

interface Token {
  readonly kind: TokenKind;
  readonly text: string;
}

const kinds = (...members: TokenKind[]): ReadonlySet<TokenKind> => new Set(members);

const OPENERS = kinds("(", "[", "{", "${", "%{");
const CLOSERS = kinds(")", "]", "}", "closeSequence");
const NO_SPACE_BEFORE = kinds("newline", ".", ",", "...", "::", "text", "closeQuote", "closeHeredoc");
const NO_SPACE_AFTER = kinds(".", "::", "!", "text", "openQuote", "openHeredoc");
const SEQUENCE_OPENERS = kinds("${", "%{");

/** After one of these, a minus sign negates and does not subtract. */
const BEFORE_NEGATION = kinds(
  ...(["(", "[", "{", "=", ":", ",", "?", "+", "-", "*", "/", "%"] as const),
  ...(["==", "!=", "<", "<=", ">", ">=", "&&", "||", "!"] as const),
);

const bracketChange = ({ kind }: Token): number => (OPENERS.has(kind) ? 1 : CLOSERS.has(kind) ? -1 : 0);

/** Whether a space goes between two tokens of a line. `earlier` is the token before `left`. */
function spaceBetween(earlier: Token | undefined, left: Token, right: Token): boolean {
  if (NO_SPACE_BEFORE.has(right.kind) || NO_SPACE_AFTER.has(left.kind)) return false;
  if (left.kind === ",") return true;
  if (left.kind === "identifier" && right.kind === "(") return false;
  if (left.kind === "identifier" && left.text === "in" && earlier?.kind === "identifier") return true;
  if (right.kind === "[" && (left.kind === "identifier" || left.kind === "number" || CLOSERS.has(left.kind)))
    return false;
  if (left.kind === "-") return earlier !== undefined && !BEFORE_NEGATION.has(earlier.kind);
  if (left.kind === "{" || right.kind === "}") return left.kind !== "{" || right.kind !== "}";
  if (SEQUENCE_OPENERS.has(left.kind)) return right.kind === "{";
  if (right.kind === "closeSequence") return left.kind === "}";
  if (left.kind === "closeSequence" && SEQUENCE_OPENERS.has(right.kind)) return false;
  return !OPENERS.has(left.kind) && !CLOSERS.has(right.kind);
}

/** A line in the three columns that are aligned with its neighbours'. A heredoc counts as part of its first line. */
interface Line {
  /** What is laid out so far. */
  text: string;
  /** From the equals sign on, if the value ends on this line. */
  readonly assignment: string;
  readonly comment: string;
  readonly ending: string;
}

const INDENT = "  ";

/** Redoes the spacing, indentation and alignment of native syntax. Line breaks stay as they are. */
export function layOut(source: string): string {
  const indentation = new Indentation();
  const lines = Array.from(tokenLines(source), ({ tokens, ending }): Line => {
    const last = tokens.at(-1);
    const hasComment =
      tokens.length > 1 && last?.kind === "comment" && (!last.text.startsWith("/*") || !ending.endsWith("\n"));
    const code = hasComment ? tokens.slice(0, -1) : tokens;
    const equals = code.findIndex(({ kind }, index) => index > 0 && kind === "=");
    const split = equals > 0 && netBrackets(code.slice(equals)) === 0 ? equals : code.length;
    const lead = code.slice(0, split);
    const heredoc = lead.findIndex(({ kind }) => kind === "openHeredoc");
    const level = indentation.levelFor(netBrackets(heredoc < 0 ? lead : lead.slice(0, heredoc)));
    const text = lead.length === 0 ? "" : INDENT.repeat(level) + spaced(lead);
    return { text, assignment: spaced(code.slice(split)), comment: hasComment ? last.text : "", ending };
  });
  appendAligned(lines, "assignment");
  appendAligned(lines, "comment");
  return lines.map(({ text, ending }) => text + ending).join("");
}

function* tokenLines(source: string): Generator<{ tokens: Token[]; ending: string }> {
  const lexer = new Lexer(source);
  let tokens: Token[] = [];
  let previousEnd = lexer.end;
  while (lexer.next() !== "end") {
    const token = { kind: lexer.kind, text: source.slice(lexer.start, lexer.end) };
    previousEnd = lexer.end;
    if (token.kind !== "newline") tokens.push(token);
    else {
      yield { tokens, ending: token.text };
      tokens = [];
    }
  }
  yield { tokens, ending: " ".repeat(source.length - previousEnd) };
}

const netBrackets = (tokens: readonly Token[]): number => tokens.reduce((sum, token) => sum + bracketChange(token), 0);

function spaced(tokens: readonly Token[]): string {
  let text = "";
  for (const [index, token] of tokens.entries()) {
    const left = tokens[index - 1];
    text += left && spaceBetween(tokens[index - 2], left, token) ? ` ${token.text}` : token.text;
  }
  return text;
}

/** A line that opens several brackets indents by one level, which lasts until all of them are closed. */
class Indentation {
  private readonly openBrackets: number[] = [];

  levelFor(change: number): number {
    if (change > 0) {
      this.openBrackets.push(change);
      return this.openBrackets.length - 1;
    }
    let remaining = change;
    while (remaining < 0 && this.openBrackets.length > 0) remaining += this.openBrackets.pop() as number;
    if (remaining > 0) this.openBrackets.push(remaining);
    return this.openBrackets.length;
  }
}

/** Within each run of lines that have the column, starts it one space after the widest. */
function appendAligned(lines: readonly Line[], column: "assignment" | "comment"): void {
  let run: { line: Line; width: number }[] = [];
  for (const line of [...lines, undefined]) {
    if (line?.[column]) {
      run.push({ line, width: widthOf(line.text) });
      continue;
    }
    const widest = run.reduce((most, { width }) => Math.max(most, width), 0);
    for (const member of run) member.line.text += " ".repeat(widest - member.width + 1) + member.line[column];
    run = [];
  }
}

const widthOf = (text: string): number =>
  /[^ -~\n\t]/.test(text) ? [...new Intl.Segmenter().segment(text)].length : text.length;
