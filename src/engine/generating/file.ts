import type { Diagnostic } from "../../syntax/diagnostic.js";
import { textLiteral } from "./literal.js";

/** Configuration that was generated for one object. It holds none of that object's secrets. */
export interface GeneratedBlock {
  readonly address: string;
  /** In the standard layout, with no line break at its end. */
  readonly text: string;
  /** What it was imported by, if that may be told. */
  readonly id?: string;
}

export interface GeneratedFile {
  readonly text: string;
  /** Points a diagnostic about a generated block at that block's place in the file. */
  locate(diagnostic: Diagnostic): Diagnostic;
}

const MARKER = "# __generated__ by cairn";
const HEADER = `${MARKER}\n# Review these blocks before you apply them. A sensitive argument is null until you set it.\n`;

/** What diagnostics call a block that is in no file yet. */
export const sourceNameOf = ({ address }: GeneratedBlock): string => `<generated for ${address}>`;

export function generatedFile(name: string, blocks: readonly GeneratedBlock[]): GeneratedFile {
  const offsets = new Map<string, number>();
  let text = HEADER;
  for (const block of blocks) {
    text += `\n${MARKER}${block.id === undefined ? "" : ` from ${textLiteral(block.id)}`}\n`;
    offsets.set(sourceNameOf(block), text.length);
    text += `${block.text}\n`;
  }
  const file = { name, text };
  return {
    text,
    locate(diagnostic) {
      const { range } = diagnostic;
      const offset = range && offsets.get(range.file.name);
      if (!range || offset === undefined) return diagnostic;
      return { ...diagnostic, range: { file, start: range.start + offset, end: range.end + offset } };
    },
  };
}
