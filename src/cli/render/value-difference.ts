import { isIdentifier } from "../../syntax/identifier.js";
import { identical } from "../../values/identical.js";
import { impliedValue } from "../../values/json.js";
import { measureJson } from "../../values/json-measure.js";
import { parseJson } from "../../values/json-text.js";
import { LIMITS } from "../../values/limits.js";
import { formatNumber } from "../../values/number.js";
import { ValueError } from "../../values/path.js";
import { quoteString } from "../../values/text.js";
import { isMapping, isSequence, SENSITIVE, type Value } from "../../values/value.js";
import {
  contextOf,
  type DiffContext,
  diffContext,
  enclose,
  forcesReplacement,
  hiddenNote,
  indent,
  markerOf,
} from "./diff-context.js";
import {
  align,
  type DiffKind,
  diffKindOf,
  type Member,
  type Pair,
  pairEntries,
  pairItems,
  withoutNulls,
} from "./pairs.js";
import { plainLine, plainText } from "./style.js";

/** Attributes that identify an object to a reader, and so are shown even if they stay the same. */
const IDENTIFYING = new Set(["id", "name", "tags"]);

export const quoted = (text: string): string => plainLine(quoteString(text));

export const nameOf = (key: string): string => (isIdentifier(key) ? key : quoted(key));

export const isSensitive = ({ before, after }: Pair): boolean =>
  (((before?.marks ?? 0) | (after?.marks ?? 0)) & SENSITIVE) !== 0;

interface Entry {
  /** What comes before and after the value, such as `name = ` or a comma. */
  readonly label?: string;
  readonly suffix?: string;
  /** Shown in place of the value. */
  readonly standIn?: string;
}

/** A marker, a label and a value, with the notes that concern it. */
export function entryLines(
  pair: Pair,
  context: DiffContext,
  { label = "", suffix = "", standIn }: Entry = {},
): string[] {
  const kind = diffKindOf(pair);
  const opensUp = kind === "change" && !standIn && isComparedByMember(pair);
  const inner = {
    ...context,
    replacePaths: opensUp ? context.replacePaths : [],
    showUnchanged: context.showUnchanged || kind === "same",
  };
  const lines = standIn ? [standIn] : valueLines(pair, inner);
  lines[lines.length - 1] += suffix;
  const forces = context.replacePaths.some((path) => path.length === 0 || !opensUp);
  lines[0] = `${markerOf(kind, context)} ${label}${lines[0]}${forces ? forcesReplacement(context.style) : ""}`;
  return [...sensitivityNote(pair, context), ...lines];
}

function isComparedByMember(pair: Pair): boolean {
  const { before, after } = pair;
  if (!before || !after || isSensitive(pair) || after.kind === "set") return false;
  return (isMapping(before) && isMapping(after)) || (isSequence(before) && isSequence(after));
}

function sensitivityNote({ before, after }: Pair, { style }: DiffContext): string[] {
  if (!before || !after || after.kind === "unknown" || !((before.marks ^ after.marks) & SENSITIVE)) return [];
  const turn = after.marks & SENSITIVE ? "becomes sensitive" : "will no longer be sensitive";
  return [style.dim(`# (this value ${turn}${identical(before, after) ? ", and is otherwise unchanged" : ""})`)];
}

/** Draws a value or its change. The caller puts the label in front of the first line. */
function valueLines(pair: Pair, context: DiffContext): string[] {
  const { before, after } = pair;
  const value = after ?? before;
  if (!value) return ["null"];
  if (isSensitive(pair)) return ["(sensitive value)"];
  const both = (test: (side: Value) => boolean): boolean => test(before ?? value) && test(value);
  if (both(isMapping))
    return enclose(
      "{",
      value.kind === "map" ? mapLines(pair, context) : attributeLines(pairEntries(pair), context),
      "}",
    );
  if (both(isSequence)) return enclose("[", itemLines(pair, context), "]");
  const text = both((side) => side.kind === "string")
    ? (jsonLines(pair, context) ?? heredocLines(pair, context))
    : undefined;
  if (text) return text;
  if (diffKindOf(pair) !== "change") return [scalarText(value, context)];
  const old = valueLines({ before }, { ...context, hasSchema: false });
  const [first, ...rest] = valueLines({ after }, context);
  return [...old.slice(0, -1), `${old.at(-1)} ${context.style.yellow("->")} ${first}`, ...rest];
}

function scalarText(value: Value, { style }: DiffContext): string {
  if (value.kind === "string") return quoted(value.value);
  if (value.kind === "number") return formatNumber(value.value);
  if (value.kind === "bool") return String(value.value);
  return value.kind === "unknown" ? "(known after apply)" : style.dim("null");
}

type Keyed = Member & { readonly key: string };

const isHidden = (member: Member, context: DiffContext): boolean =>
  !context.showUnchanged && diffKindOf(member) === "same" && contextOf(member, context).replacePaths.length === 0;

/** Older providers store "" for an unset attribute. Its removal is not shown when the whole object is destroyed. */
const isNoise = (member: Member, context: DiffContext): boolean =>
  context.isDestroyed &&
  context.hasSchema &&
  textOf(member.before) === "" &&
  !member.after &&
  !isSensitive(member) &&
  contextOf(member, context).replacePaths.length === 0;

const removalSuffix = (pair: Pair, { style }: DiffContext): string =>
  diffKindOf(pair) === "remove" ? style.dim(" -> null") : "";

const widest = (names: readonly string[]): number => names.reduce((width, name) => Math.max(width, name.length), 0);

/** The attributes of an object or of a block. */
export function attributeLines(all: readonly Keyed[], context: DiffContext): string[] {
  const isWriteOnly = (key: string): boolean => context.attributes?.get(key)?.writeOnly === true;
  const members = all
    .map((member) => (context.hasSchema && !isWriteOnly(member.key) ? withoutNulls(member) : member))
    .filter(({ before, after }) => before || after);
  const shown = members.filter(
    (member) => (IDENTIFYING.has(member.key) || !isHidden(member, context)) && !isNoise(member, context),
  );
  const width = widest(members.map(({ key }) => nameOf(key)));
  const lines = shown.flatMap((member) => {
    const schema = context.attributes?.get(member.key);
    const inner = {
      ...contextOf(member, context),
      attributes: schema?.nested?.attributes,
      hasSchema: context.hasSchema && schema?.type.kind !== "dynamic",
      showUnchanged: context.showUnchanged || (context.hasSchema && IDENTIFYING.has(member.key)),
    };
    return entryLines(member, inner, {
      label: `${nameOf(member.key).padEnd(width)} = `,
      suffix: context.hasSchema ? removalSuffix(member, context) : "",
      standIn: isWriteOnly(member.key) ? "(write-only attribute)" : undefined,
    });
  });
  return [...lines, ...hiddenNote(members.length - shown.length, "attribute", context.style)];
}

function mapLines(pair: Pair, context: DiffContext): string[] {
  const members = pairEntries(pair);
  const shown = members.filter((member) => !isHidden(member, context));
  const width = widest(shown.map(({ key }) => quoted(key)));
  const lines = shown.flatMap((member) =>
    entryLines(member, contextOf(member, context), {
      label: `${quoted(member.key).padEnd(width)} = `,
      suffix: pair.after ? removalSuffix(member, context) : "",
    }),
  );
  return [...lines, ...hiddenNote(members.length - shown.length, "element", context.style)];
}

/** Draws the items of a list or set. In a list, the unchanged neighbours of a change are shown to locate it. */
function itemLines(pair: Pair, context: DiffContext): string[] {
  const members = pairItems(pair);
  const matters = members.map((member) => !isHidden(member, context));
  const isList = pair.after?.kind !== "set";
  const parts: string[][] = [];
  let hidden = 0;
  for (const [index, member] of members.entries()) {
    if (matters[index] || (isList && (matters[index - 1] || matters[index + 1]))) {
      parts.push(
        hiddenNote(hidden, "element", context.style),
        entryLines(member, contextOf(member, context), { suffix: "," }),
      );
      hidden = 0;
    } else hidden++;
  }
  return [...parts.flat(), ...hiddenNote(hidden, "element", context.style)];
}

const textOf = (value: Value | undefined): string | undefined => (value?.kind === "string" ? value.value : undefined);

function decodeDocument(value: Value | undefined): Value | undefined {
  const text = textOf(value);
  if (!text || !/^\s*[[{]/.test(text)) return undefined;
  try {
    // Taken apart, a short text may be more than a plan could show.
    return measureJson(text, LIMITS.storedSize).extent > LIMITS.storedSize ? undefined : impliedValue(parseJson(text));
  } catch (caught) {
    if (caught instanceof ValueError) return undefined;
    throw caught;
  }
}

/** Strings that hold JSON objects or arrays are compared by what they hold. */
function jsonLines(pair: Pair, { style, showUnchanged }: DiffContext): string[] | undefined {
  const documents = { before: decodeDocument(pair.before), after: decodeDocument(pair.after) };
  if ((pair.before && !documents.before) || (pair.after && !documents.after)) return undefined;
  const note =
    diffKindOf(pair) === "change" && diffKindOf(documents) === "same"
      ? style.dim(" # only the formatting changes")
      : "";
  return enclose(`jsonencode(${note}`, entryLines(documents, diffContext(style, { showUnchanged })), ")");
}

function heredocLines(pair: Pair, { style }: DiffContext): string[] | undefined {
  const texts = [textOf(pair.before), textOf(pair.after)];
  if (!texts.some((text) => text?.includes("\n"))) return undefined;
  const [before, after] = texts.map((text) =>
    text === undefined ? undefined : plainText(text).replace(/\n$/, "").split("\n"),
  );
  let lines: [DiffKind, string | undefined][] = (after ?? before ?? []).map((line) => ["same", line]);
  if (before && after && texts[0] !== texts[1]) {
    lines = align(before, after, false).map(([from, to]) =>
      to === undefined ? ["remove", before[from ?? -1]] : [from === undefined ? "add" : "same", after[to]],
    );
    // Only the line endings differ, which quoting shows.
    if (lines.every(([kind]) => kind === "same"))
      return [texts.map((text = "") => quoted(text)).join(` ${style.yellow("->")} `)];
  }
  return ["<<-EOT", ...indent(lines.map(([kind, line]) => `${markerOf(kind, { style })} ${line}`)), "  EOT"];
}
