import { diffArrays } from "diff";
import type { Schemas } from "../../plan/object-value.js";
import type { Diagnostic } from "../../syntax/diagnostic.js";
import type { SourceFile } from "../../syntax/source.js";
import { placeOf } from "../../syntax/source.js";
import { displayValue } from "../../values/display.js";
import type { Value } from "../../values/value.js";
import { type FileComparison, type FilePair, hasChanged } from "./changed-files.js";
import type { ChangedVariable, VariableComparison } from "./changed-variables.js";
import { SourceMask } from "./source-mask.js";

const MOST_FILES = 20;
const MOST_LINES_A_FILE = 40;
const MOST_ERRORS = 5;
const LONGEST_LINE = 160;
/** Beyond this many edits a file counts as rewritten, since finding the fewest takes quadratic time. */
const MOST_EDITS = 2000;

const clipped = (text: string): string => (text.length > LONGEST_LINE ? `${text.slice(0, LONGEST_LINE)}...` : text);

const atMost = <Item>(
  count: number,
  items: readonly Item[],
  lines: (item: Item) => string[],
  indent: string,
): string[] => [
  ...items.slice(0, count).flatMap(lines),
  ...(items.length > count ? [`${indent}and ${items.length - count} more`] : []),
];

const linesOf = (file: SourceFile | undefined): string[] => file?.text.split("\n") ?? [];

interface Edit {
  readonly sign: "-" | "+";
  /** From 0, in its own side's file. */
  readonly line: number;
}

function editsOf({ approved, now }: FilePair): Edit[] {
  const [before, after] = [linesOf(approved), linesOf(now)];
  const parts = diffArrays(before, after, { maxEditLength: MOST_EDITS }) ?? [
    { value: before, removed: true, added: false },
    { value: after, removed: false, added: true },
  ];
  const next = { "-": 0, "+": 0 };
  return parts.flatMap(({ value, added, removed }) => {
    const sign = added ? "+" : "-";
    const first = next[sign];
    if (!added) next["-"] += value.length;
    if (!removed) next["+"] += value.length;
    return added || removed ? value.map((_, index): Edit => ({ sign, line: first + index })) : [];
  });
}

/** The real lines are compared, so that a change to a secret is found, and the masked ones are shown. */
function fileLines(pair: FilePair, secrets: SourceMask): string[] {
  const { approved, now } = pair;
  const title = `  ${(now ?? approved)?.name} ${!approved ? "was added" : now ? "was changed" : "was removed"}`;
  const shown = { "-": approved && secrets.linesOf(approved), "+": now && secrets.linesOf(now) };
  const real = { "-": linesOf(approved), "+": linesOf(now) };
  const edits = editsOf(pair).filter(({ sign, line }) => real[sign][line] !== "");
  const describe = ({ sign, line }: Edit): string[] => [
    `    ${sign}${String(line + 1).padStart(4)}: ${clipped(shown[sign]?.[line] || "(not shown, since it may hold a secret)")}`,
  ];
  return [title, ...atMost(MOST_LINES_A_FILE, edits, describe, "    ")];
}

function variableLine({ name, approved, now, origin }: ChangedVariable, secrets: SourceMask): string {
  if (!now) return `  var.${name} is no longer set`;
  if (secrets.hidesVariable(name)) return `  var.${name} has another value, from ${origin}`;
  const shown = (value: Value): string => clipped(displayValue(value).replace(/\s*\n\s*/g, " "));
  return `  var.${name} was ${shown(approved)}, and is ${shown(now)}, from ${origin}`;
}

/** A detail or a snippet could quote a secret. */
const errorLines = ({ summary, range }: Diagnostic): string[] => [`  ${range ? `${placeOf(range)}: ` : ""}${summary}`];

/** How the folder differs from what was approved, with no secret in it. */
export function describeChanges(files: FileComparison, variables: VariableComparison, schemas: Schemas): string[] {
  const secrets = new SourceMask(
    files.pairs.flatMap(({ approved, now }) => [approved ?? [], now ?? []].flat()),
    schemas,
  );
  const errors = [...files.errors, ...variables.errors];
  return [
    ...atMost(MOST_FILES, files.pairs.filter(hasChanged), (pair) => fileLines(pair, secrets), "  "),
    ...variables.changed.map((variable) => variableLine(variable, secrets)),
    ...(errors.length ? ["They no longer load:", ...atMost(MOST_ERRORS, errors, errorLines, "  ")] : []),
  ];
}
