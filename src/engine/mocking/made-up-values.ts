// The values that stand in for what a provider would compute.
import { createHash } from "node:crypto";
import type { AttributeSchema } from "../../providers/schema.js";
import { isSingular, mapMembers, memberAt, nestedShape, type ObjectShape } from "../../providers/shape.js";
import {
  boolValue,
  listValue,
  mapValue,
  nullValue,
  numberValue,
  objectValue,
  setValue,
  stringValue,
  tupleValue,
  unknownValue,
  unmarkDeep,
  withMembers,
} from "../../values/construct.js";
import { convert } from "../../values/convert.js";
import { withMarks } from "../../values/marks.js";
import { pack } from "../../values/packed.js";
import { beneath, type PathStep, stepKey, ValueError } from "../../values/path.js";
import type { Type } from "../../values/type.js";
import { aType } from "../../values/type-text.js";
import { isMapping, isSequence, isWhollyKnown, type Value } from "../../values/value.js";

const LETTERS = "abcdefghijklmnopqrstuvwxyz0123456789";
const TEXT_LENGTH = 8;

/** One place in an object. */
export interface Place {
  /** Decides the texts that are made up there, so that an apply comes to the same ones as its plan. */
  readonly seed?: string;
  /** What the test gives for it. */
  readonly given?: Value;
}

function at<Result>(step: PathStep, work: () => Result): Result {
  try {
    return work();
  } catch (caught) {
    throw beneath(step, caught);
  }
}

function refuse(given: Value, wanted: string): never {
  throw new ValueError(`${wanted} is needed, not ${given.kind === "null" ? "null" : aType(given.type)}`);
}

const seedAt = (seed: string | undefined, key: string | number): string | undefined => seed && `${seed}/${key}`;

function placeAt({ seed, given }: Place, key: string | number): Place {
  const member = given && memberAt(given, key);
  return { seed: seedAt(seed, key), given: member && withMarks(member, given.marks) };
}

function madeUpText(seed: string): Value {
  const bytes = createHash("sha256").update(seed).digest().subarray(0, TEXT_LENGTH);
  return stringValue(Array.from(bytes, (byte) => LETTERS[byte % LETTERS.length]).join(""));
}

function madeUp(type: Type, seed: string | undefined): Value {
  switch (type.kind) {
    case "string":
      return seed ? madeUpText(seed) : unknownValue(type);
    case "number":
      return numberValue(0);
    case "bool":
      return boolValue(false);
    case "list":
      return listValue([], type.element);
    case "set":
      return setValue([], type.element);
    case "map":
      return mapValue([], type.element);
    case "tuple":
      return tupleValue(type.elements.map((element, index) => madeUp(element, seedAt(seed, index))));
    case "object":
      return objectValue([...type.attributes].map(([name, member]) => [name, madeUp(member, seedAt(seed, name))]));
    default:
      return nullValue(type);
  }
}

const holdsObjects = (type: Type): boolean =>
  type.kind === "object" || ("element" in type && holdsObjects(type.element));

/** The given value as one of this type. What its objects leave out is made up. */
function valueOfType(type: Type, place: Place): Value {
  const { given, seed } = place;
  if (!given) return madeUp(type, seed);
  if (type.kind === "object") {
    if (!isMapping(given)) refuse(given, "an object");
    return objectValue(
      [...type.attributes].map(([name, member]) => [
        name,
        at({ attribute: name }, () => valueOfType(member, placeAt(place, name))),
      ]),
    );
  }
  if (!("element" in type) || !holdsObjects(type)) return convert(given, type);
  const member = (key: string | number, value: Value): Value =>
    at({ key }, () => valueOfType(type.element, { seed: seedAt(seed, key), given: withMarks(value, given.marks) }));
  if (type.kind === "map" && isMapping(given))
    return convert(objectValue([...given.entries].map(([key, value]) => [key, member(key, value)])), type);
  if (type.kind !== "map" && isSequence(given))
    return convert(tupleValue(given.items.map((value, index) => member(index, value))), type);
  return refuse(given, aType(type));
}

/** What is given for the objects of a block type or a nested attribute is one object, which serves them all. */
function requireOneObject({ given }: Place): void {
  if (given && given.kind !== "object") refuse(given, "one object for all the nested ones");
}

function valueOfAttribute({ type, nested }: AttributeSchema, place: Place): Value {
  if (!nested) return valueOfType(type, place);
  requireOneObject(place);
  if (!isSingular(nested.nesting)) return madeUp(type, place.seed);
  return objectValue(
    [...nested.attributes].map(([name, attribute]) => [
      name,
      at({ attribute: name }, () => valueOfAttribute(attribute, placeAt(place, name))),
    ]),
  );
}

/**
 * The seed for a member of a set, which has no key and is told by its content. While some of that is unknown the
 * member has no seed, and its texts stay unknown.
 */
const seedInSet = (seed: string | undefined, member: Value): string | undefined =>
  isWhollyKnown(member) ? seedAt(seed, pack(unmarkDeep(member))) : undefined;

type Filling = (attribute: AttributeSchema, place: Place) => Value;

/** Replaces each computed attribute that is of the kind `vacant`, however deep. */
function fill(shape: ObjectShape, object: Value, place: Place, vacant: "null" | "unknown", filling: Filling): Value {
  return mapMembers(object, (member, key) => {
    const name = String(key);
    const attribute = shape.attributes.get(name);
    const inner = placeAt(place, name);
    if (attribute?.computed && member.kind === vacant) return at({ attribute: name }, () => filling(attribute, inner));
    const nested = nestedShape(shape, name);
    if (!nested || (!isMapping(member) && !isSequence(member))) return member;
    const checked: Filling = (...given) => {
      requireOneObject(inner);
      return filling(...given);
    };
    const fillOne = (one: Value, seed: string | undefined): Value =>
      at({ attribute: name }, () => fill(nested.shape, one, { ...inner, seed }, vacant, checked));
    if (isSingular(nested.nesting)) return fillOne(member, inner.seed);
    return withMembers(member, (one, step) =>
      fillOne(
        one,
        nested.nesting === "set" && vacant === "null" ? seedInSet(inner.seed, one) : seedAt(inner.seed, stepKey(step)),
      ),
    );
  });
}

/** A configuration, in which all that it leaves to the provider is unknown. */
export const withComputedUnknown = (shape: ObjectShape, configuration: Value): Value =>
  fill(shape, configuration, {}, "null", ({ type }) => unknownValue(type));

/** A configuration with values for all that it leaves to the provider. Throws a ValueError if a given one does not fit. */
export const withComputedValues = (shape: ObjectShape, configuration: Value, place: Place): Value =>
  fill(shape, configuration, place, "null", valueOfAttribute);

/** As `withComputedValues`, for what a plan has left unknown. */
export const withUnknownValues = (shape: ObjectShape, planned: Value, place: Place): Value =>
  fill(shape, planned, place, "unknown", valueOfAttribute);
