import { blockOf } from "../../config/address-text.js";
import { attributeOf, keyedMembers } from "../../providers/shape.js";
import { hasBlock } from "../../state/block-lists.js";
import type { Tie } from "../../state/looks.js";
import type { Doubt } from "../../state/object.js";
import type { State } from "../../state/state.js";
import { unmarkDeep } from "../../values/construct.js";
import { deepMarks, isContainer, isSequence, membersOf, type Value } from "../../values/value.js";
import type { ObjectAccess } from "../resources/instance.js";
import { valuesIn } from "../resources/stored-objects.js";
import type { Comparison } from "./comparison.js";
import { endsIn, namingAttributes } from "./likeness.js";

/** The attributes by which one object refers to another. */
const HANDLES = ["id", "arn", "self_link"];

const textsOf = (value: Value): string[] =>
  (isSequence(value) ? value.items : [value]).flatMap((it) => (it.kind === "string" && it.value ? it.value : []));

/** The handles of the objects in the state that a create depends on, and that are of its own provider. */
export function parentHandles(
  { walk }: ObjectAccess,
  state: State,
  { provider, dependencies }: Pick<Doubt, "provider" | "dependencies">,
): Set<string> {
  if (dependencies.length === 0) return new Set();
  const storedValueAt = valuesIn(walk.context, state);
  const parents = [...state.objects.values()].filter(
    (it) =>
      it.address.mode === "managed" &&
      it.provider.source === provider.source &&
      hasBlock(dependencies, blockOf(it.address)),
  );
  return new Set(
    parents.flatMap(({ address, deposed }) => {
      const value = storedValueAt(address, deposed);
      return value ? HANDLES.flatMap((name) => textsOf(attributeOf(value, name))) : [];
    }),
  );
}

/** Whether all that the plan knows of an identity is a parent: the object is then a setting of that parent. */
export function isSettingOfParent({ schema }: ObjectAccess, identity: Value, parents: ReadonlySet<string>): boolean {
  const required = schema.identity?.requiredForImport ?? [];
  const named = keyedMembers(identity).filter(
    ([name, it]) => it.kind !== "null" && (required.includes(String(name)) || name !== "region"),
  );
  return named.every(([name, it]) => name !== "name" && it.kind === "string" && parents.has(it.value));
}

/** An ARN or a URL that ends in the planned name can be that of one object only. */
function hasNameInIdentity({ address, schema }: ObjectAccess, planned: Value, { reading }: Comparison): boolean {
  const names = namingAttributes(address.type, schema)
    .filter((name) => !schema.identity?.type.attributes.has(name))
    .flatMap((name) => textsOf(attributeOf(planned, name)));
  const parts = reading.identity ? keyedMembers(reading.identity).flatMap(([, it]) => textsOf(it)) : [];
  return parts.some((part) => names.some((name) => endsIn(part, name)));
}

const textsWithin = (value: Value): string[] =>
  isContainer(value) ? [...membersOf(value)].flatMap(textsWithin) : textsOf(value);

/** The reference may be inside a nested block, as that of a scaling group to its launch template is. */
export function sharesParent(planned: Value, found: Value, parents: ReadonlySet<string>): boolean {
  return keyedMembers(planned).some(([name, value]) => {
    const had = textsWithin(attributeOf(found, String(name)));
    return name !== "name" && textsWithin(value).some((text) => parents.has(text) && had.includes(text));
  });
}

/** The plugin SDK ends a name that it makes up with the time in UTC, to a tenth of a millisecond, and a counter. */
const STAMP = /(\d{4})(\d\d)(\d\d)(\d\d)(\d\d)(\d\d)(\d{3})\d[0-9a-f]{8}(?:\.\w+)?$/;
/** A create makes its name up first of all, by the clock that timed its intent. */
const STAMPED_WITHIN_MILLISECONDS = 5000;

/** The arguments that a plan leaves for the provider to make up from a prefix, which may be left out too. */
export const generatedNames = ({ schema }: ObjectAccess, planned: Value): string[] =>
  [...schema.block.attributes.keys()].filter((name) => {
    const value = attributeOf(planned, name);
    return schema.block.attributes.has(`${name}_prefix`) && value.kind === "null" && !value.marks;
  });

function isStampedAt(time: number, name: string): boolean {
  const [, year, month, day, hour, minute, second, fraction] = STAMP.exec(name) ?? [];
  const delay = Date.parse(`${year}-${month}-${day}T${hour}:${minute}:${second}.${fraction}Z`) - time;
  return delay >= 0 && delay <= STAMPED_WITHIN_MILLISECONDS;
}

/** A secret name was not recorded, so nothing shows whether an object has another. */
export const hasSecretName = ({ address, schema }: ObjectAccess, planned: Value): boolean =>
  namingAttributes(address.type, schema).some((name) => deepMarks(attributeOf(planned, name)) !== 0);

export interface TieFacts {
  readonly planned: Value;
  /** The object as it was imported, with nothing filled in from the plan. */
  readonly found: Value;
  readonly isUnique: boolean;
  readonly parents: ReadonlySet<string>;
  /** That of the create's intent. */
  readonly time: number;
}

/** What ties an object to a create, if anything does. Tags and parents are shared, so those need a closer fit. */
export function tieOf(access: ObjectAccess, facts: TieFacts, comparison: Comparison): Tie | undefined {
  const [planned, found] = [unmarkDeep(facts.planned), unmarkDeep(facts.found)];
  const { tags, conflicting } = comparison;
  if (facts.isUnique || hasNameInIdentity(access, planned, comparison)) return "name";
  if (hasSecretName(access, facts.planned)) return undefined;
  const isClose = conflicting.length === 0;
  if (tags.areExact && (isClose || (tags.areOwn && !conflicting.includes("description")))) return "tags";
  if (!isClose || tags.areForeign) return undefined;
  if (sharesParent(planned, found, facts.parents)) return "parent";
  const names = generatedNames(access, facts.planned).flatMap((name) => textsOf(attributeOf(found, name)));
  return names.some((name) => isStampedAt(facts.time, name)) ? "stamp" : undefined;
}
