import { maskEcho } from "../../plan/object-value.js";
import type { BlockSchema, NestedBlockSchema } from "../../providers/schema.js";
import { withMembers } from "../../values/construct.js";
import { stepKey } from "../../values/path.js";
import { SecretTexts, secretsIn } from "../../values/secret-texts.js";
import { isMapping, type Value } from "../../values/value.js";
import { contextOf, type DiffContext, enclose, forcesReplacement, hiddenNote, markerOf } from "./diff-context.js";
import { diffKindOf, type Member, type Pair, pairEntries, pairItems, withoutNulls } from "./pairs.js";
import { attributeLines, entryLines, isSensitive, nameOf, quoted } from "./value-difference.js";

/** The body of a resource: its attributes, then its blocks. Without a schema everything is an attribute. */
export function resourceLines(sides: Pair, schema: BlockSchema | undefined, context: DiffContext): string[] {
  const pair = maskDerived(maskEcho(withoutNulls(sides)), schema, context);
  if (isSensitive(pair) || ![pair.before, pair.after].every((side) => !side || isMapping(side)))
    return entryLines(pair, context);
  return bodyLines(pair, schema, { ...context, hasSchema: true });
}

/** Masks the id and the computed attributes where they hold a sensitive argument's text, as they have no mark. */
function maskDerived({ before, after }: Pair, schema: BlockSchema | undefined, { publicWords }: DiffContext): Pair {
  const sides = [before, after].filter((side) => side !== undefined);
  const isDerived = (name: string): boolean => name === "id" || schema?.attributes.get(name)?.computed === true;
  const secrets = new SecretTexts(sides.flatMap(secretsIn), publicWords);
  const masked = (side: Value | undefined): Value | undefined =>
    side && isMapping(side) && !secrets.isEmpty
      ? withMembers(side, (member, step) => (isDerived(String(stepKey(step))) ? secrets.mark(member) : member))
      : side;
  return { before: masked(before), after: masked(after) };
}

function bodyLines(pair: Pair, schema: BlockSchema | undefined, context: DiffContext): string[] {
  const members = pairEntries(pair);
  const attributes = members.filter(({ key }) => !schema?.blocks.has(key));
  const lines = attributeLines(attributes, { ...context, attributes: schema?.attributes });
  const addSection = (section: readonly string[]): void => {
    if (section.length > 0 && lines.length > 0) lines.push("");
    for (const line of section) lines.push(line);
  };
  let hidden = 0;
  for (const member of members) {
    const nested = schema?.blocks.get(member.key);
    if (!nested) continue;
    const blocks = blocksOf(withoutNulls(member), nested, contextOf(member, context));
    const shown = blocks.filter((block) => context.showUnchanged || diffKindOf(block.pair) !== "same");
    hidden += blocks.length - shown.length;
    addSection(shown.flatMap((block) => blockLines(nameOf(member.key), block, nested.block)));
  }
  addSection(hiddenNote(hidden, "block", context.style));
  return lines;
}

interface Occurrence {
  readonly pair: Pair;
  readonly context: DiffContext;
  readonly label?: string;
}

/** Pairs the nested blocks of one type. A sensitive or unknown collection is shown as one block. */
function blocksOf(pair: Pair, schema: NestedBlockSchema, context: DiffContext): Occurrence[] {
  const { before, after } = pair;
  if (!before && !after) return [];
  if (after?.kind === "unknown") return [...blocksOf({ before }, schema, context), { pair: { after }, context }];
  if (schema.nesting === "single" || schema.nesting === "group") return [{ pair, context }];
  const members: (Member & { key?: string })[] = schema.nesting === "map" ? pairEntries(pair) : pairItems(pair);
  if (members.length > 0 && isSensitive(pair)) return [{ pair, context }];
  const wholeForces = context.replacePaths.some((path) => path.length === 0 || schema.nesting === "set");
  return members.map((member) => ({
    pair: withoutNulls(member),
    context: wholeForces ? { ...context, replacePaths: [[]] } : contextOf(member, context),
    label: member.key,
  }));
}

function blockLines(name: string, { pair, context, label }: Occurrence, schema: BlockSchema): string[] {
  const { style } = context;
  const kind = diffKindOf(pair);
  const header = `${markerOf(kind, context)} ${name}${label === undefined ? "" : ` ${quoted(label)}`}`;
  const isOpaque = isSensitive(pair) || pair.after?.kind === "unknown";
  const opensUp = kind === "change" && !isOpaque;
  const forces = kind !== "same" && context.replacePaths.some((path) => path.length === 0 || !opensUp);
  const note = forces ? forcesReplacement(style) : "";
  if (pair.after?.kind === "unknown") return [`${header} (known after apply)${note}`];
  const body = isOpaque
    ? [style.dim("  # (hidden, because something in it is or was sensitive)")]
    : bodyLines(pair, schema, opensUp ? context : { ...context, replacePaths: [] });
  const [first, ...rest] = enclose(`${header} {`, body, "}");
  return [first + note, ...rest];
}
