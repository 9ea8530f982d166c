import type { Span } from "../values/secret-texts.js";

export interface SourceFile {
  /** As shown to users: relative to the root module. */
  readonly name: string;
  readonly text: string;
  /** Some of its bytes were not UTF-8. The text has U+FFFD in their place. */
  readonly hasBadBytes?: boolean;
  /** The file gives values to variables, any of which may be secret. A snippet shows only the one that it is about. */
  readonly holdsValues?: boolean;
  /** The parts of the text to mask wherever it is shown. By default those that look like secrets are masked. */
  readonly hidden?: readonly Span[];
  /** The literals for which a recorded file has only stand-ins. */
  readonly withheld?: readonly Span[];
}

/** Offsets into the file's text. Lines and columns are worked out only when a range is shown. */
export interface Range {
  readonly file: SourceFile;
  readonly start: number;
  readonly end: number;
}

/** Lines and columns count from 1, and bytes of UTF-8 from 0. */
export interface Position {
  readonly line: number;
  readonly column: number;
  readonly byte: number;
}

/** Where each line starts. Typed arrays keep a file of many millions of lines out of the heap. */
interface LineStarts {
  readonly offsets: Uint32Array;
  readonly bytes: Uint32Array;
}

const lineIndexes = new WeakMap<SourceFile, LineStarts>();

function lineStarts(file: SourceFile): LineStarts {
  const known = lineIndexes.get(file);
  if (known) return known;
  const { text } = file;
  let count = 1;
  for (let at = text.indexOf("\n"); at >= 0; at = text.indexOf("\n", at + 1)) count++;
  const offsets = new Uint32Array(count);
  const bytes = Buffer.byteLength(text) === text.length ? offsets : new Uint32Array(count);
  for (let line = 1, start = 0; line < count; line++) {
    const end = text.indexOf("\n", start) + 1;
    offsets[line] = end;
    if (bytes !== offsets) bytes[line] = (bytes[line - 1] as number) + Buffer.byteLength(text.slice(start, end));
    start = end;
  }
  lineIndexes.set(file, { offsets, bytes });
  return { offsets, bytes };
}

const NOT_ONE_COLUMN = /[\p{M}\uFEFF]|([\u{10000}-\u{10ffff}])/gu;

function columnsOf(text: string): number {
  let columns = text.length;
  for (const [found, wide] of text.matchAll(NOT_ONE_COLUMN)) columns -= wide ? 1 : found.length;
  return columns;
}

export function positionOf(file: SourceFile, offset: number): Position {
  const { offsets, bytes } = lineStarts(file);
  let low = 0;
  let high = offsets.length - 1;
  while (low < high) {
    const middle = Math.ceil((low + high) / 2);
    if ((offsets[middle] as number) <= offset) low = middle;
    else high = middle - 1;
  }
  const before = file.text.slice(offsets[low], offset);
  return { line: low + 1, column: columnsOf(before) + 1, byte: (bytes[low] as number) + Buffer.byteLength(before) };
}

export const textOf = (range: Range): string => range.file.text.slice(range.start, range.end);

/** `main.tf:12`, for a message that points at a second place. */
export const placeOf = (range: Range): string => `${range.file.name}:${positionOf(range.file, range.start).line}`;

export const liesIn = (inner: Range, { file, start, end }: Range): boolean =>
  inner.file.name === file.name && start <= inner.start && inner.end <= end;

export const spanning = (first: Range, last: Range): Range => ({ file: first.file, start: first.start, end: last.end });
