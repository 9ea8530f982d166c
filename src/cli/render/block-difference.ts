import { maskEcho } from "../../plan/object-value.js";
import type { BlockSchema, NestedBlockSchema } from "../../providers/schema.js";
import { withMembers } from "../../values/construct.js";
import { stepKey } from "../../values/path.js";
import { SecretTexts, secretsIn } from "../../values/secret-texts.js";
import { isMapping, type Value } from "../../values/value.js";
import { editOf, type Member, type Pair, pairEntries, pairItems, withoutNulls } from "./pairs.js";
import { enclose, forcesReplacement, hiddenNote, markerOf, type Place, placeOf } from "./place.js";
import { attributeLines, entryLines, isSensitive, nameOf, quoted } from "./value-difference.js";

/** The body of a resource: its attributes, then its blocks. Without a schema everything is an attribute. */
export function resourceLines(sides: Pair, schema: BlockSchema | undefined, place: Place): string[] {
  const pair = maskDerived(maskEcho(withoutNulls(sides)), schema, place);
  if (isSensitive(pair) || ![pair.before, pair.after].every((side) => !side || isMapping(side)))
    return entryLines(pair, place);
  return bodyLines(pair, schema, { ...place, hasSchema: true });
}

/** A provider makes ids and other attributes from the arguments, and what it makes from a secret has no mark. */
function maskDerived({ before, after }: Pair, schema: BlockSchema | undefined, { publicWords }: Place): Pair {
  const sides = [before, after].filter((side) => side !== undefined);
  const isDerived = (name: string): boolean => name === "id" || schema?.attributes.get(name)?.computed === true;
  const secrets = new SecretTexts(sides.flatMap(secretsIn), publicWords);
  const masked = (side: Value | undefined): Value | undefined =>
    side && isMapping(side) && !secrets.isEmpty
      ? withMembers(side, (member, step) => (isDerived(String(stepKey(step))) ? secrets.mark(member) : member))
      : side;
  return { before: masked(before), after: masked(after) };
}

function bodyLines(pair: Pair, schema: BlockSchema | undefined, place: Place): string[] {
  const members = pairEntries(pair);
  const attributes = members.filter(({ key }) => !schema?.blocks.has(key));
  const lines = attributeLines(attributes, { ...place, attributes: schema?.attributes });
  const addSection = (section: readonly string[]): void => {
    if (section.length > 0 && lines.length > 0) lines.push("");
    for (const line of section) lines.push(line);
  };
  let hidden = 0;
  for (const member of members) {
    const nested = schema?.blocks.get(member.key);
    if (!nested) continue;
    const blocks = blocksOf(withoutNulls(member), nested, placeOf(member, place));
    const shown = blocks.filter((block) => place.showUnchanged || editOf(block.pair) !== "same");
    hidden += blocks.length - shown.length;
    addSection(shown.flatMap((block) => blockLines(nameOf(member.key), block, nested.block)));
  }
  addSection(hiddenNote(hidden, "block", place.style));
  return lines;
}

interface Occurrence {
  readonly pair: Pair;
  readonly place: Place;
  readonly label?: string;
}

/** The single blocks of one type. A collection that cannot be looked into stands for all of its blocks. */
function blocksOf(pair: Pair, schema: NestedBlockSchema, place: Place): Occurrence[] {
  const { before, after } = pair;
  if (!before && !after) return [];
  if (after?.kind === "unknown") return [...blocksOf({ before }, schema, place), { pair: { after }, place }];
  if (schema.nesting === "single" || schema.nesting === "group") return [{ pair, place }];
  const members: (Member & { key?: string })[] = schema.nesting === "map" ? pairEntries(pair) : pairItems(pair);
  if (members.length > 0 && isSensitive(pair)) return [{ pair, place }];
  const wholeForces = place.replacePaths.some((path) => path.length === 0 || schema.nesting === "set");
  return members.map((member) => ({
    pair: withoutNulls(member),
    place: wholeForces ? { ...place, replacePaths: [[]] } : placeOf(member, place),
    label: member.key,
  }));
}

function blockLines(name: string, { pair, place, label }: Occurrence, schema: BlockSchema): string[] {
  const { style } = place;
  const edit = editOf(pair);
  const header = `${markerOf(edit, style)} ${name}${label === undefined ? "" : ` ${quoted(label)}`}`;
  const isOpaque = isSensitive(pair) || pair.after?.kind === "unknown";
  const opensUp = edit === "change" && !isOpaque;
  const note =
    edit !== "same" && place.replacePaths.some((path) => path.length === 0 || !opensUp) ? forcesReplacement(style) : "";
  if (pair.after?.kind === "unknown") return [`${header} (known after apply)${note}`];
  const body = isOpaque
    ? [style.dim("  # (hidden, because something in it is or was sensitive)")]
    : bodyLines(pair, schema, opensUp ? place : { ...place, replacePaths: [] });
  const [first, ...rest] = enclose(`${header} {`, body, "}");
  return [first + note, ...rest];
}
