// How far an object that was found is like a planned one. A half-made object lacks things; somebody else's has others.
import type { ResourceSchema } from "../../providers/schema.js";
import { attributeOf, keyedMembers, memberAt } from "../../providers/shape.js";
import { nullValue } from "../../values/construct.js";
import { identical } from "../../values/identical.js";
import { encodeJson } from "../../values/json.js";
import { isContainer, isMapping, membersOf, type Value } from "../../values/value.js";

/** Providers differ in whether what is not set is null, zero or empty. */
export function isEmpty(value: Value): boolean {
  if (isContainer(value)) return [...membersOf(value)].every(isEmpty);
  return value.kind === "null" || value.kind === "unknown" || ['""', "0", "false"].includes(encodeJson(value));
}

/** The number of planned values, however deep, that the found one has too. */
export function agreements(planned: Value, found: Value): number {
  if (!isContainer(planned))
    return !isEmpty(planned) && found.kind === planned.kind && identical(planned, found) ? 1 : 0;
  const counts = keyedMembers(planned).map(([key, member]) => {
    if (found.kind !== "set") return agreements(member, memberAt(found, key) ?? nullValue());
    return Math.max(0, ...found.items.map((item) => (conflicts(member, item) ? 0 : agreements(member, item))));
  });
  return counts.reduce((sum, count) => sum + count, 0);
}

/** Whether both have a value in one place, and it is not the same. A switch that is not set yet is no conflict. */
export function conflicts(planned: Value, found: Value): boolean {
  if (isEmpty(planned) || isEmpty(found)) return false;
  if (!isContainer(planned) || !isContainer(found)) return !identical(planned, found);
  const members = keyedMembers(planned);
  if (!isMapping(planned) && !members.some(([, member]) => isContainer(member))) return !shareAMember(planned, found);
  // A create often swaps the cloud's default members of a set, such as a first rule, for the planned ones.
  return (
    found.kind !== "set" && members.some(([key, member]) => conflicts(member, memberAt(found, key) ?? nullValue()))
  );
}

const shareAMember = (planned: Value, found: Value): boolean =>
  keyedMembers(planned).some(
    ([, one]) => one.kind === "unknown" || keyedMembers(found).some(([, other]) => identical(one, other)),
  );

/** Whether an ARN, a URL or a path has this name as its last part. */
export const endsIn = (long: string, short: string): boolean =>
  long.endsWith(`/${short}`) || long.endsWith(`:${short}`);

/** An import may give a parent's ARN or path where the plan has its name, or the other way round. */
export function maySpellTheSame(planned: Value, found: Value): boolean {
  if (planned.kind !== "string" || found.kind !== "string") return false;
  return endsIn(found.value, planned.value) || endsIn(planned.value, found.value);
}

/** The first of each pair includes the provider's default tags. */
const TAG_ATTRIBUTES = ["tags_all", "effective_labels", "tags", "labels"];
const OWN_TAG_ATTRIBUTES = ["tags", "labels"];

export const isTagAttribute = (name: string): boolean => TAG_ATTRIBUTES.includes(name);

/** Some clouds have tags with no values. A value that is a secret was recorded as null, and is undefined here. */
function tagsIn(object: Value, attribute: string): Map<string, string | undefined> {
  const tags = attributeOf(object, attribute);
  return new Map(
    keyedMembers(tags).flatMap(([key, member]): [string, string | undefined][] => {
      const text = member.kind === "string" ? member.value : undefined;
      if (isMapping(tags)) return [[String(key), text]];
      return text === undefined ? [] : [[text, ""]];
    }),
  );
}

export interface TagLikeness {
  /** Some are planned, and the object has just those. */
  readonly areExact: boolean;
  /** Some are planned for this very block, and not just for all that its provider makes. */
  readonly areOwn: boolean;
  /** Some are planned, and the object has them all. */
  readonly areComplete: boolean;
  /** The object has a tag that is not planned. */
  readonly areForeign: boolean;
  /** The object has a planned tag with another value. */
  readonly conflict: boolean;
}

export function compareTags(planned: Value, found: Value): TagLikeness {
  const attribute =
    TAG_ATTRIBUTES.find((name) => tagsIn(planned, name).size) ??
    TAG_ATTRIBUTES.find((name) => tagsIn(found, name).size);
  const [wanted, had] = [tagsIn(planned, attribute ?? ""), tagsIn(found, attribute ?? "")];
  const isSecret = attributeOf(planned, attribute ?? "").marks !== 0;
  const conflict = [...wanted].some(([key, text]) => text !== undefined && had.has(key) && had.get(key) !== text);
  const areComplete = wanted.size > 0 && !conflict && [...wanted.keys()].every((key) => had.has(key));
  const areForeign = !isSecret && [...had.keys()].some((key) => !wanted.has(key));
  const areOwn = OWN_TAG_ATTRIBUTES.some((name) => tagsIn(planned, name).size > 0);
  const areKnown = ![...wanted.values()].includes(undefined);
  return { areExact: areComplete && areKnown && !areForeign, areOwn, areComplete, areForeign, conflict };
}

/** The arguments that say which object this is: `name`, `function_name` of a function, and those of its identity. */
export function namingAttributes(type: string, { block, identity }: ResourceSchema): string[] {
  return [...block.attributes.keys()].filter((name) => {
    const stem = /^(.+)_(?:name|identifier)$/.exec(name)?.[1];
    if (stem !== undefined && `${type}_`.includes(`_${stem}_`)) return true;
    return ["name", "identifier", "display_name", "title"].includes(name) || identity?.type.attributes.has(name);
  });
}

/** Whether the object's name does not begin as `name_prefix` says, or the like. */
export function breaksPrefix(planned: Value, found: Value): boolean {
  return keyedMembers(planned).some(([key, prefix]) => {
    const name = attributeOf(found, /^(.+)_prefix$/.exec(String(key))?.[1] ?? "");
    const isGenerated = attributeOf(planned, String(key).replace(/_prefix$/, "")).kind === "null";
    return (
      isGenerated &&
      prefix.kind === "string" &&
      name.kind === "string" &&
      name.value !== "" &&
      !name.value.toLowerCase().startsWith(prefix.value.toLowerCase())
    );
  });
}
