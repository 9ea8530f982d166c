import { DiagnosticError } from "./diagnostic.js";
import { refuseUndecodable } from "./encoding.js";
import { stringLiteral } from "./escapes.js";
import { layOut } from "./layout.js";
import { parseFile } from "./parse.js";
import type { Range, SourceFile } from "./source.js";
import { spanning, textOf } from "./source.js";
import type { Block, Body, Expression } from "./tree.js";

interface Edit {
  readonly range: Range;
  readonly text: string;
}

const MODERN_TYPES: ReadonlyMap<string, string> = new Map([
  ['"string"', "string"],
  ['"list"', "list(string)"],
  ['"map"', "map(string)"],
  ["list", "list(any)"],
  ["map", "map(any)"],
  ["set", "set(any)"],
]);

/** The file as `terraform fmt` would write it. Throws a DiagnosticError if it does not parse. */
export function formatSource(file: SourceFile): string {
  const { body, diagnostics } = parseFile(file);
  if (diagnostics.length > 0) throw new DiagnosticError(diagnostics);
  if (body.syntax === "json") return file.text;
  // Bytes that are not UTF-8 are allowed in a comment, but writing the file back would destroy them.
  refuseUndecodable(file, 0, file.text.length);
  let modernised = "";
  let offset = 0;
  for (const { range, text } of editsIn(body, []).sort((a, b) => a.range.start - b.range.start)) {
    modernised += file.text.slice(offset, range.start) + text;
    offset = range.end;
  }
  return layOut(modernised + file.text.slice(offset));
}

/** Replaces the idioms of Terraform 0.11. `within` holds the types of the blocks around the body. */
function editsIn(body: Body, within: readonly string[]): Edit[] {
  const { attributes, blocks } = body.everything();
  const attributeEdits = [...attributes.values()].flatMap(({ name, expression }) => {
    const isType = name === "type" && within.length === 1 && within[0] === "variable";
    const text = isType ? MODERN_TYPES.get(textOf(expression.range)) : unwrapped(expression);
    return text === undefined ? [] : { range: expression.range, text };
  });
  const blockEdits = blocks.flatMap((block) => [...labelEdits(block), ...editsIn(block.body, [...within, block.type])]);
  return [...attributeEdits, ...blockEdits];
}

function labelEdits({ labels, labelRanges }: Block): Edit[] {
  const [first, last] = [labelRanges[0], labelRanges.at(-1)];
  return first && last ? [{ range: spanning(first, last), text: labels.map(stringLiteral).join(" ") }] : [];
}

/** `"${value}"` is just `value`. */
function unwrapped(expression: Expression): string | undefined {
  if (expression.kind !== "templateWrap") return undefined;
  const inner = textOf(expression.range).slice(3, -2).replace(/^~|~$/g, "").trim();
  const needsParentheses = inner.includes("\n") && !(inner.startsWith("(") && inner.endsWith(")"));
  const text = needsParentheses ? `(${inner})` : inner;
  // Unwrapping must not break the file, as it would where a comment or a heredoc comes last.
  return parseFile({ name: "", text: `block { value = ${text} }` }).diagnostics.length === 0 ? text : undefined;
}
