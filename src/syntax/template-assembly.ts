import { stringValue } from "../values/construct.js";
import { fail } from "./diagnostic.js";
import { literalAt } from "./literal.js";
import type { Range } from "./source.js";
import { placeOf, spanning } from "./source.js";
import type { Expression, ForExpression } from "./tree.js";

export const LEADING_SPACE = /^\p{White_Space}*/u;

interface TextPiece {
  readonly kind: "text";
  text: string;
  readonly range: Range;
}

type OpeningPiece = { readonly range: Range } & (
  | { readonly kind: "if"; readonly condition: Expression }
  | { readonly kind: "for"; readonly head: Pick<ForExpression, "keyName" | "valueName" | "collection"> }
);

interface ClosingPiece {
  readonly kind: "else" | "endif" | "endfor";
  readonly range: Range;
}

/** A template as written: flat, with its directives not yet paired. */
export type Piece =
  | TextPiece
  | OpeningPiece
  | ClosingPiece
  | { readonly kind: "interpolation"; readonly expression: Expression; readonly range: Range };

interface Section {
  readonly expression: Expression;
  readonly closer?: ClosingPiece;
}

export function assembleTemplate(pieces: readonly Piece[], range: Range): Expression {
  const [first] = pieces;
  if (pieces.length === 1 && first?.kind === "interpolation") {
    return { kind: "templateWrap", inner: first.expression, range };
  }
  const { expression, closer } = readSection(pieces.values(), range);
  if (closer) fail("Unexpected template directive", `This "${closer.kind}" belongs to no "if" or "for".`, closer.range);
  return expression;
}

/** Reads up to the first directive that closes something opened earlier. */
function readSection(pieces: Iterator<Piece, undefined>, range: Range): Section {
  const parts: Expression[] = [];
  let text = "";
  let textRange: Range | undefined;
  for (;;) {
    const piece = pieces.next().value;
    if (piece?.kind === "text") {
      text += piece.text;
      textRange = spanning(textRange ?? piece.range, piece.range);
      continue;
    }
    const continues = piece?.kind === "interpolation" || piece?.kind === "if" || piece?.kind === "for";
    if (!continues && parts.length === 0) {
      return { expression: literalAt(stringValue(text), range), closer: piece };
    }
    if (textRange) parts.push(literalAt(stringValue(text), textRange));
    if (!continues) return { expression: { kind: "template", parts, range }, closer: piece };
    text = "";
    textRange = undefined;
    parts.push(piece.kind === "interpolation" ? piece.expression : readDirective(piece, pieces, range));
  }
}

function readDirective(opener: OpeningPiece, pieces: Iterator<Piece, undefined>, whole: Range): Expression {
  const first = readSection(pieces, whole);
  const second = opener.kind === "if" && first.closer?.kind === "else" ? readSection(pieces, whole) : undefined;
  const { closer } = second ?? first;
  if (closer?.kind !== `end${opener.kind}`) {
    const detail = `The "${opener.kind}" directive at ${placeOf(opener.range)} must be closed by %{ end${opener.kind} }.`;
    fail("Unclosed template directive", detail, closer?.range ?? { ...whole, start: whole.end - 1 });
  }
  const range = spanning(opener.range, closer.range);
  if (opener.kind === "for") {
    const tuple: Expression = { kind: "for", ...opener.head, value: first.expression, grouped: false, range };
    return { kind: "templateJoin", tuple, range };
  }
  const whenFalse = second?.expression ?? { kind: "literal", value: stringValue(""), range };
  return { kind: "conditional", condition: opener.condition, whenTrue: first.expression, whenFalse, range };
}

/** Takes off the indentation that all lines share. Blank lines neither count nor change. */
export function removeIndentation(pieces: readonly Piece[]): void {
  const indented: TextPiece[] = [];
  let shared = Infinity;
  let startsLine = true;
  for (const piece of pieces) {
    if (startsLine) {
      if (piece.kind !== "text") return;
      const width = piece.text.length - piece.text.replace(LEADING_SPACE, "").length;
      if (width < piece.text.length || !piece.text.endsWith("\n")) {
        shared = Math.min(shared, width);
        indented.push(piece);
      }
    }
    startsLine = piece.kind === "text" && piece.text.endsWith("\n");
  }
  for (const piece of indented) piece.text = piece.text.slice(shared);
}
