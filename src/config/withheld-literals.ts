import { Lexer } from "../syntax/lexer.js";
import { type Range, textOf } from "../syntax/source.js";
import { groupBy } from "../values/group-by.js";
import { credentialLiteralsOf } from "./credential-literals.js";
import type { FileSpan } from "./files.js";
import type { Configuration, ConfigurationSnapshot } from "./module.js";

/** A literal that a recorded configuration has only as stars. */
export type WithheldLiteral = {
  readonly file: string;
  readonly start: number;
  readonly end: number;
  /** As `CredentialLiteral` has it. */
  readonly place: string;
};

export interface Replacement extends FileSpan {
  readonly text: string;
}

export function withReplacements(
  snapshot: ConfigurationSnapshot,
  replacements: readonly Replacement[],
): ConfigurationSnapshot {
  const files = { ...snapshot.files };
  for (const [file, inFile] of groupBy(replacements, (it) => it.file)) {
    files[file] = inFile
      .toSorted((a, b) => b.start - a.start)
      .reduce((rest, { start, end, text }) => rest.slice(0, start) + text + rest.slice(end), files[file] ?? "");
  }
  return { ...snapshot, files };
}

const stars = (text: string): string => text.replace(/[^\r\n]/g, "*");

/** It still parses, and is as long and has the same lines, so that every recorded position holds. */
function starred(range: Range): string {
  const source = textOf(range);
  if (/^[-\d]/.test(source)) return "0".repeat(source.length);
  if (range.file.name.endsWith(".json")) return `"${stars(source.slice(1, -1))}"`;
  let text = "";
  // A heredoc ends only with its line.
  for (const lexer = new Lexer(`${source}\n`); lexer.next() !== "end"; ) {
    if (lexer.kind === "text")
      text += source.slice(text.length, lexer.start) + stars(source.slice(lexer.start, lexer.end));
  }
  return text + source.slice(text.length);
}

/** A configuration as the journal records it: without the credentials of its connections. */
export function withoutCredentials(configuration: Configuration): {
  readonly snapshot: ConfigurationSnapshot;
  readonly withheld: readonly WithheldLiteral[];
} {
  const literals = credentialLiteralsOf(configuration).map(({ expression: { range }, place }) => ({
    span: { file: range.file.name, start: range.start, end: range.end },
    text: starred(range),
    place,
  }));
  return {
    snapshot: withReplacements(
      configuration.snapshot,
      literals.map(({ span, text }) => ({ ...span, text })),
    ),
    withheld: literals.flatMap(({ span, place }) => (place ? { ...span, place } : [])),
  };
}
