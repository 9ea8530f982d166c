import { hiddenSpans, isTooLargeToSearch, withoutSpans } from "../../config/secret-spans.js";
import type { Diagnostic } from "../../syntax/diagnostic.js";
import { parseFile } from "../../syntax/parse.js";
import type { Range, SourceFile } from "../../syntax/source.js";
import { positionOf } from "../../syntax/source.js";
import type { Block } from "../../syntax/tree.js";
import { SecretTexts, type Span } from "../../values/secret-texts.js";

/** The whole lines that a range touches, without their secrets. */
export interface Snippet {
  /** The header of the top-level block that holds them. */
  readonly context?: string;
  readonly code: string;
  readonly firstLine: number;
  /** Offsets into `code`. */
  readonly start: number;
  readonly end: number;
}

export function snippetOf(range: Range): Snippet {
  const { file, start, end } = range;
  const { text } = file;
  const lineStart = start === 0 ? 0 : text.lastIndexOf("\n", start - 1) + 1;
  const from = lineStart === 0 && text.startsWith("\ufeff") ? 1 : lineStart;
  const lineEnd = text.indexOf("\n", Math.max(start, end - 1));
  const to = from + text.slice(from, lineEnd < 0 ? undefined : lineEnd).replace(/\r$/, "").length;
  const hidden = hiddenSpans(range);
  const upTo = (position: number): string =>
    withoutSpans(text, hidden, { start: from, end: Math.min(to, Math.max(from, position)) }).replaceAll("\r\n", "\n");
  // A range that reaches into a secret covers its placeholder.
  const around = (position: number): Span | undefined => hidden.find((it) => it.start < position && position < it.end);
  return {
    context: contextAt(file, start),
    code: upTo(to),
    firstLine: positionOf(file, start).line,
    start: upTo(around(start)?.start ?? start).length,
    end: upTo(around(end)?.end ?? end).length,
  };
}

/** A syntax error's detail may quote the word that it points at, which may be a secret that has lost its quotes. */
export function detailOf({ detail, range }: Diagnostic): string | undefined {
  if (!detail || !range) return detail;
  const { file, start, end } = range;
  const isHidden = hiddenSpans(range).some((span) => span.start <= start && end <= span.end);
  return isHidden ? new SecretTexts([file.text.slice(start, end).replace(/^\W+|\W+$/g, "")]).mask(detail) : detail;
}

const parsedBlocks = new WeakMap<SourceFile, readonly Block[]>();

function contextAt(file: SourceFile, offset: number): string | undefined {
  if (isTooLargeToSearch(file)) return undefined;
  const blocks = parsedBlocks.get(file) ?? parseFile(file).body.everything().blocks;
  parsedBlocks.set(file, blocks);
  const block = blocks.find(({ range }) => range.start <= offset && offset < range.end);
  return block && [block.type, ...block.labels.map((label) => JSON.stringify(label))].join(" ");
}
