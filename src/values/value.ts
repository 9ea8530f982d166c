import type { Numeric } from "./number.js";
import type { Type } from "./type.js";

/** A bit set of SENSITIVE and EPHEMERAL. */
export type Marks = number;
export const SENSITIVE: Marks = 1;
export const EPHEMERAL: Marks = 2;

interface Common {
  readonly type: Type;
  /** The marks on this value itself; members carry their own. */
  readonly marks: Marks;
}

/** Summaries made at construction, so that asking about a large value never walks it. */
interface Container extends Common {
  readonly nestedMarks: Marks;
  readonly hasUnknown: boolean;
  /** How many containers lie within one another here, this one included. */
  readonly depth: number;
  /** See `extentOf`. */
  readonly extent: number;
}

/** What is already certain about a value that is not known yet. */
export interface Refinements {
  readonly notNull?: boolean;
  readonly prefix?: string;
  readonly minimum?: { readonly bound: Numeric; readonly inclusive: boolean };
  readonly maximum?: { readonly bound: Numeric; readonly inclusive: boolean };
  readonly minimumLength?: number;
  readonly maximumLength?: number;
}

export interface NullValue extends Common {
  readonly kind: "null";
}

export interface UnknownValue extends Common {
  readonly kind: "unknown";
  readonly refinements?: Refinements;
}

export interface StringValue extends Common {
  readonly kind: "string";
  readonly value: string;
}

export interface NumberValue extends Common {
  readonly kind: "number";
  readonly value: Numeric;
  /** The bits of a plain number that has fewer than the full 512. A Decimal holds its own. */
  readonly precision?: number;
}

export interface BoolValue extends Common {
  readonly kind: "bool";
  readonly value: boolean;
}

/** A set's items are distinct, in Terraform's order, and unmarked: their marks move to the set. */
export interface SequenceValue extends Container {
  readonly kind: "list" | "set" | "tuple";
  readonly items: readonly Value[];
}

/** Entries are in the order of their keys' code points. */
export interface MappingValue extends Container {
  readonly kind: "map" | "object";
  readonly entries: ReadonlyMap<string, Value>;
}

/** Immutable. Build one with the constructors in `construct.ts`. */
export type Value = NullValue | UnknownValue | StringValue | NumberValue | BoolValue | SequenceValue | MappingValue;

export type ContainerValue = SequenceValue | MappingValue;

export const isContainer = (value: Value): value is ContainerValue => "depth" in value;

export const membersOf = (container: ContainerValue): Iterable<Value> =>
  "items" in container ? container.items : container.entries.values();

/** The number of members. For a set that holds unknowns it is an upper bound, since they may turn out equal. */
export const sizeOf = (container: ContainerValue): number =>
  "items" in container ? container.items.length : container.entries.size;

export const COLLECTION_EXTENT = 3;

/** What the length of a string or a key adds to an extent: one for each 32 characters. */
export const extentOfText = (length: number): number => length >>> 5;

/**
 * The measure of a value that the limits go by, which follows the memory that a copy of it would take. It counts the
 * value and all within it. One that is shared counts each time, as it would in a walk.
 */
export function extentOf(value: Value): number {
  if (value.kind === "string") return 1 + extentOfText(value.value.length);
  if (value.kind === "number") return typeof value.value === "number" ? 1 : 1 + extentOfText(value.value.text.length);
  return isContainer(value) ? value.extent : 1;
}

/** Indenting a line by this many levels takes the room of one more value. */
export const LEVELS_OF_A_VALUE = 16;

/** As `extentOf`, for a value that is to be written as text, where each level is indented further. */
export const writtenExtentOf = (value: Value): number =>
  isContainer(value) ? value.extent * Math.ceil(value.depth / LEVELS_OF_A_VALUE) : extentOf(value);

export const isSequence = (value: Value): value is SequenceValue =>
  value.kind === "list" || value.kind === "set" || value.kind === "tuple";

export const isMapping = (value: Value): value is MappingValue => value.kind === "map" || value.kind === "object";

export const isWhollyKnown = (value: Value): boolean =>
  "hasUnknown" in value ? !value.hasUnknown : value.kind !== "unknown";

/** The marks on a value or anywhere inside it. */
export const deepMarks = (value: Value): Marks =>
  "nestedMarks" in value ? value.marks | value.nestedMarks : value.marks;
