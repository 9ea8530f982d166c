import { requireWithin, reserve } from "../../values/meter.js";
import { formatNumber, toBigInt } from "../../values/number.js";
import type { CollectionType, TupleType, Type } from "../../values/type.js";
import { isContainer, type Marks, membersOf, type Value, writtenExtentOf } from "../../values/value.js";
import { ArgumentError } from "../scope.js";
import { wrongType } from "./signature.js";

export const marksOf = (values: readonly Value[]): Marks => values.reduce((marks, value) => marks | value.marks, 0);

export const elementType = (type: Type): Type => (type as CollectionType).element;

export function sequenceType(value: Value, index: number): CollectionType | TupleType {
  const { type } = value;
  if (type.kind === "list" || type.kind === "set" || type.kind === "tuple") return type;
  throw wrongType(index, "a list, a set or a tuple", type);
}

/** The type of a value whose elements have positions. */
export function orderedType(value: Value, index: number): CollectionType | TupleType {
  const { type } = value;
  if (type.kind === "list" || type.kind === "tuple") return type;
  if (type.kind === "set") throw new ArgumentError(index, "a set has no order; tolist() makes a list of it");
  throw wrongType(index, "a list or a tuple", type);
}

/** The unknowns in a set may yet turn out to equal other elements. */
export const isSetOfUnknownSize = (value: Value): boolean =>
  value.kind === "set" && value.hasUnknown && value.items.length > 1;

/** What each value takes while a text is being joined from them. */
const BYTES_OF_A_MEMBER = 64;

/** Gives the value, once it is certain that it may be turned into text. */
export function toEncode(value: Value): Value {
  const extent = writtenExtentOf(value);
  requireWithin("encodedSize", extent);
  reserve(2 * BYTES_OF_A_MEMBER * extent);
  return value;
}

/** Known values of one type are equal exactly if their fingerprints are, so searches need not compare all pairs. */
export function fingerprint(value: Value): string {
  if (value.kind === "string") return JSON.stringify(value.value);
  if (value.kind === "number") return String(toBigInt(value.value) ?? formatNumber(value.value));
  if (value.kind === "bool") return String(value.value);
  if (!isContainer(value)) return value.kind;
  reserve(BYTES_OF_A_MEMBER * value.extent);
  const keys = value.kind === "map" ? JSON.stringify([...value.entries.keys()]) : "";
  return `${keys}[${Array.from(membersOf(value), fingerprint).join()}]`;
}
