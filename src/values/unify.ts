import { spend } from "./meter.js";
import { beneath, type PathStep, ValueError } from "./path.js";
import { quoteString } from "./text.js";
import {
  type CollectionType,
  dynamicType,
  isCollectionType,
  isPrimitiveType,
  memberTypes,
  type ObjectType,
  objectType,
  type TupleType,
  type Type,
  tupleType,
  typesEqual,
} from "./type.js";
import { aType } from "./type-text.js";

// A type may hold the same part many times over, so that a walk of it would take exponential time without these.
/** By the first of the types. */
const lastUnified = new WeakMap<Type, { readonly types: readonly Type[]; readonly result: Type | undefined }>();
/** The last type that each was found to convert to. */
const lastFitted = new WeakMap<Type, Type>();
const MOST_REMEMBERED_TYPES = 16;

/** One type that all the given types convert to, if there is one. */
export function unify(types: readonly Type[]): Type | undefined {
  const [first] = types;
  if (!first || types.every((type) => typesEqual(type, first))) return first;
  if (types.length > MOST_REMEMBERED_TYPES || memberTypes(first).every(isPrimitiveType))
    return unifyUnequal(types, first);
  const last = lastUnified.get(first);
  if (last?.types.length === types.length && types.every((type, index) => type === last.types[index]))
    return last.result;
  const result = unifyUnequal(types, first);
  lastUnified.set(first, { types, result });
  return result;
}

function unifyUnequal(types: readonly Type[], first: Type): Type | undefined {
  spend(types.length);
  const kinds = new Set(types.map((type) => type.kind));
  const undecided = kinds.delete("dynamic");
  if (kinds.size === 1 && !types.some(isPrimitiveType)) return undecided ? dynamicType : unifyAlike(types, first);
  if (kinds.size === 2) {
    const merged = unifyMixed(types, kinds, "object", "map") ?? unifyMixed(types, kinds, "tuple", "list");
    if (merged) return merged;
  }
  return kinds.has("object") && kinds.has("tuple") ? undefined : preferredAmong(types);
}

const acceptsAll = (target: Type, types: readonly Type[]): boolean => types.every((type) => canConvert(type, target));

function asCollection(kind: CollectionType["kind"], types: readonly Type[]): Type | undefined {
  const element = unify(types.flatMap(memberTypes));
  const collection = element && { kind, element };
  return collection && acceptsAll(collection, types) ? collection : undefined;
}

function unifyAlike(types: readonly Type[], first: Type): Type | undefined {
  if (first.kind === "object") return unifyObjects(types as readonly ObjectType[], first);
  if (first.kind === "tuple") return unifyTuples(types as readonly TupleType[], first);
  return asCollection((first as CollectionType).kind, types);
}

function unifyObjects(types: readonly ObjectType[], first: ObjectType): Type | undefined {
  const names = [...first.attributes.keys()];
  const sameNames = ({ attributes }: ObjectType): boolean =>
    attributes.size === names.length && names.every((name) => attributes.has(name));
  if (!types.every(sameNames)) return asCollection("map", types);
  const attributes: [string, Type][] = [];
  for (const name of names) {
    const attribute = unify(types.map((type) => type.attributes.get(name) as Type));
    if (!attribute) return undefined;
    attributes.push([name, attribute]);
  }
  const unified = objectType(attributes);
  return acceptsAll(unified, types) ? unified : asCollection("map", types);
}

function unifyTuples(types: readonly TupleType[], first: TupleType): Type | undefined {
  if (types.some((type) => type.elements.length !== first.elements.length)) return asCollection("list", types);
  const elements = first.elements.map((_, index) => unify(types.map((type) => type.elements[index] as Type)));
  if (!elements.every((element) => element !== undefined)) return undefined;
  const unified = tupleType(elements);
  return acceptsAll(unified, types) ? unified : asCollection("list", types);
}

/** Objects among maps, or tuples among lists, first become one collection of their own. */
function unifyMixed(
  types: readonly Type[],
  kinds: ReadonlySet<Type["kind"]>,
  structure: "object" | "tuple",
  kind: "map" | "list",
): Type | undefined {
  if (!kinds.has(structure) || !kinds.has(kind)) return undefined;
  const collection = asCollection(
    kind,
    types.filter((type) => type.kind === structure),
  );
  const unified = collection && unify([collection, ...types.filter((type) => type.kind !== structure)]);
  return unified?.kind === kind ? unified : undefined;
}

/** Lower is better: the type that loses least when others convert to it. */
const PREFERENCE: Readonly<Record<Type["kind"], number>> = {
  string: 0,
  list: 0,
  map: 0,
  number: 1,
  bool: 1,
  tuple: 1,
  object: 1,
  set: 2,
  dynamic: 3,
};

function byPreference(a: Type, b: Type): number {
  if (a.kind !== b.kind) return PREFERENCE[a.kind] - PREFERENCE[b.kind];
  const others = memberTypes(b);
  const verdicts = memberTypes(a).map((member, index) => Math.sign(byPreference(member, others[index] ?? member)));
  return Number(verdicts.includes(1)) - Number(verdicts.includes(-1));
}

function preferredAmong(types: readonly Type[]): Type | undefined {
  const distinct = [...new Set(types)];
  // The type that ruled out the last candidate. It mostly rules out the next too, so trying it first keeps this linear.
  let obstacle: Type | undefined;
  for (const candidate of distinct.toSorted(byPreference)) {
    if (obstacle && !canConvert(obstacle, candidate)) continue;
    obstacle = distinct.find((type) => !canConvert(type, candidate));
    if (!obstacle) return candidate;
  }
  return undefined;
}

export const canConvert = (from: Type, to: Type): boolean => mismatch(from, to) === undefined;

/** Builds the error for a mismatch. Unification meets many mismatches and reports none, so building is put off. */
type Mismatch = () => ValueError;

const within = (step: PathStep, inner: Mismatch | undefined): Mismatch | undefined =>
  inner && (() => beneath(step, inner()) as ValueError);

export const wrongKind = (from: Type, to: Type): ValueError =>
  new ValueError(`${aType(to)} is required, but this is ${aType(from)}`);

export const missingAttribute = (name: string): ValueError =>
  new ValueError(`the attribute ${quoteString(name)} is required`);

export const wrongLength = (to: TupleType): ValueError =>
  new ValueError(`a tuple of length ${to.elements.length} is required`);

export const noCommonType = (to: CollectionType): ValueError =>
  new ValueError(`all elements of a ${to.kind} must have the same type, and these cannot be converted to one`);

/** Whether the members of one kind of container can become those of another. */
export function kindsConvert(from: Type["kind"], to: Type["kind"]): boolean {
  if (to === "list" || to === "set") return from === "list" || from === "set" || from === "tuple";
  if (to === "map" || to === "object") return from === "map" || from === "object";
  if (to === "string") return from === "string" || from === "number" || from === "bool";
  return from === to || (from === "string" && to !== "tuple");
}

/** The element type that a tuple or an object takes on as a collection, where the target leaves it open. */
export function chosenElement(from: Type, to: CollectionType): Type | undefined {
  const members = to.element.kind === "dynamic" ? memberTypes(from) : [];
  if (members.length === 0) return to.element;
  const element = unify(members);
  const vague = element?.kind === "dynamic" && to.kind !== "map" && members.some(({ kind }) => kind !== "dynamic");
  return vague ? undefined : element;
}

/**
 * Why no value of one type converts to another, if that is so. A particular value may fail anyway, as "x" to number.
 */
export function mismatch(from: Type, to: Type): Mismatch | undefined {
  if (from === to || from.kind === "dynamic" || to.kind === "dynamic") return undefined;
  if (!kindsConvert(from.kind, to.kind)) return () => wrongKind(from, to);
  if (isPrimitiveType(to) || lastFitted.get(from) === to) return undefined;
  const found = memberMismatch(from, to);
  if (!found) lastFitted.set(from, to);
  return found;
}

function memberMismatch(from: Type, to: Type): Mismatch | undefined {
  if (to.kind === "object") return objectMismatch(from as ObjectType | CollectionType, to);
  if (to.kind === "tuple") {
    const { elements } = from as TupleType;
    if (elements.length !== to.elements.length) return () => wrongLength(to);
    return firstMismatch(elements.entries(), (key) => to.elements[key] as Type);
  }
  if (!isCollectionType(to)) return undefined;
  if (isCollectionType(from)) return mismatch(from.element, to.element) && (() => wrongKind(from, to));
  const element = chosenElement(from, to);
  if (!element) return () => noCommonType(to);
  const members = from.kind === "object" ? from.attributes : (from as TupleType).elements.entries();
  return firstMismatch<string | number>(members, () => element);
}

function firstMismatch<Key extends string | number>(
  members: Iterable<readonly [Key, Type]>,
  targetOf: (key: Key) => Type,
): Mismatch | undefined {
  for (const [key, member] of members) {
    const found = mismatch(member, targetOf(key));
    if (found) return within({ key }, found);
  }
  return undefined;
}

function objectMismatch(from: ObjectType | CollectionType, to: ObjectType): Mismatch | undefined {
  for (const [name, target] of to.attributes) {
    const source = from.kind === "object" ? from.attributes.get(name) : from.element;
    // A map need not have the key, so an optional attribute cannot rule it out.
    if (to.optional?.has(name) && (!source || from.kind !== "object")) continue;
    const found = source ? within({ attribute: name }, mismatch(source, target)) : () => missingAttribute(name);
    if (found) return found;
  }
  return undefined;
}
