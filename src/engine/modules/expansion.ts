import { type InstanceKey, UNKNOWN_KEY } from "../../config/address.js";
import type { Repetition } from "../../config/module.js";
import { evaluate, evaluateAs } from "../../eval/evaluate.js";
import { failAbout, failWithExtras } from "../../eval/involved-values.js";
import type { Scope } from "../../eval/scope.js";
import { refusePast } from "../../syntax/refusal.js";
import { textOf } from "../../syntax/source.js";
import type { Expression } from "../../syntax/tree.js";
import { objectValue, stringValue, tupleValue, unknownValue } from "../../values/construct.js";
import { LIMITS } from "../../values/limits.js";
import { toSafeInteger } from "../../values/number.js";
import { countValue } from "../../values/precision.js";
import { compareKeys } from "../../values/text.js";
import { dynamicType, numberType, stringType, type Type } from "../../values/type.js";
import { describeType } from "../../values/type-text.js";
import { EPHEMERAL, isMapping, isWhollyKnown, SENSITIVE, type Value } from "../../values/value.js";

/** One instance of a block: what `count` and `each` stand for in it. */
export interface Repeat {
  readonly by?: "count" | "for_each";
  readonly key?: InstanceKey;
  readonly value?: Value;
  /** The state has this key, and the configuration does not. */
  readonly isFormer?: boolean;
}

export interface Expansion {
  readonly by?: "count" | "for_each";
  /** Where the keys are unknown, one placeholder stands for them all. */
  readonly repeats: readonly Repeat[];
  /** The expression that keeps the keys unknown. */
  readonly unknown?: Expression;
}

export const ONCE: Repeat = {};

const kindOf = ({ count, forEach }: Repetition): Repeat["by"] => (count ? "count" : forEach && "for_each");

export function placeholderFor(repetition: Repetition, element: Type = dynamicType): Expansion {
  const by = kindOf(repetition);
  const repeat: Repeat = by ? { by, key: UNKNOWN_KEY, value: unknownValue(element) } : ONCE;
  return { by, repeats: [repeat], unknown: repetition.count ?? repetition.forEach };
}

export function expand(repetition: Repetition, scope: Scope): Expansion {
  if (repetition.count) return expandCount(repetition.count, scope);
  return repetition.forEach ? expandForEach(repetition.forEach, scope) : { repeats: [ONCE] };
}

function expandCount(count: Expression, scope: Scope): Expansion {
  const value = evaluateAs(count, scope, numberType, "count");
  const refuse = (detail: string): never => failWithExtras(count, scope, "Invalid count", detail);
  if (value.marks & EPHEMERAL) refuse("It is ephemeral, but the state has to remember the instances.");
  if (value.kind === "unknown") return placeholderFor({ count });
  const length = value.kind === "number" ? toSafeInteger(value.value) : undefined;
  if (length === undefined || length < 0) return refuse("It must be a whole number, zero or more.");
  if (length > LIMITS.count) refusePast("count", count.range);
  return { by: "count", repeats: Array.from({ length }, (_, key) => ({ by: "count", key })) };
}

function expandForEach(forEach: Expression, scope: Scope): Expansion {
  const value = evaluate(forEach, scope);
  const { type } = value;
  const by = "for_each";
  // Terraform lists the secrets of a for_each that has one of the two marks, but not of one that has both.
  const cause = value.marks === SENSITIVE || value.marks === EPHEMERAL ? "secret" : undefined;
  const refuse = (detail: string): never => failAbout(forEach, scope, "Invalid for_each", detail, cause);
  if (value.marks & SENSITIVE)
    refuse("It is sensitive, but keys are shown in addresses. If they are no secret, use nonsensitive().");
  if (value.marks & EPHEMERAL) refuse("It is ephemeral, but the state has to remember the keys.");
  if (value.kind === "null") refuse("It is null. Use {} for no instances.");
  if (!["map", "object", "set", "dynamic"].includes(type.kind)) {
    refuse(
      `It must be a map or a set of strings, but its type is ${describeType(type)}. toset() makes a set of a list.`,
    );
  }
  if (isMapping(value)) return { by, repeats: [...value.entries].map(([key, member]) => ({ by, key, value: member })) };
  if (value.kind !== "set" || !isWhollyKnown(value)) {
    return placeholderFor(
      { forEach },
      type.kind === "map" ? type.element : type.kind === "set" ? stringType : dynamicType,
    );
  }
  const repeatFor = (item: Value): Repeat =>
    item.kind === "string"
      ? { by, key: item.value, value: item }
      : refuse(
          `A set must hold only strings, but this one holds ${item.kind === "null" ? "null" : describeType(item.type)}.`,
        );
  return { by, repeats: value.items.map(repeatFor) };
}

/** The instances that stored keys show a block to have had, with no gaps in a count. */
export function expandFromKeys(repetition: Repetition, keys: readonly InstanceKey[]): Expansion {
  const by = kindOf(repetition);
  if (!by) return { repeats: [ONCE] };
  if (by === "for_each") {
    const names = keys.filter((key) => typeof key === "string").sort(compareKeys);
    return { by, repeats: names.map((key) => ({ by, key, value: stringValue(key) })) };
  }
  const length = keys.reduce<number>((most, key) => (typeof key === "number" ? Math.max(most, key + 1) : most), 0);
  return { by, repeats: Array.from({ length }, (_, key) => ({ by, key })) };
}

/** The stored instances in place of the declared ones, if the configuration has dropped any. */
export function asStored(repetition: Repetition, declared: Expansion, keys: Iterable<InstanceKey>): Expansion {
  const byKey = new Map(declared.repeats.map((repeat) => [repeat.key, repeat]));
  const { by, repeats } = expandFromKeys(repetition, [...keys]);
  if (repeats.every(({ key }) => byKey.has(key))) return declared;
  return { by, repeats: repeats.map(({ key }) => byKey.get(key) ?? { by, key, isFormer: true }) };
}

/** The value of `count.index` or `each.key`. */
export function keyValue(by: NonNullable<Repeat["by"]>, key: InstanceKey): Value {
  if (typeof key === "number") return countValue(key);
  if (typeof key === "string") return stringValue(key);
  return unknownValue(by === "count" ? numberType : stringType, { notNull: true });
}

/** A block as expressions see it. */
export function gather({ by, repeats, unknown }: Expansion, lookUp: (repeat: Repeat) => Value): Value {
  if (unknown) return unknownValue();
  if (by === "count") return tupleValue(repeats.map(lookUp));
  return by ? objectValue(repeats.map((repeat) => [String(repeat.key), lookUp(repeat)])) : lookUp(ONCE);
}

export function describeExpansion({ by, unknown }: Expansion): string {
  return `${by} = ${unknown ? textOf(unknown.range).replace(/\s+/g, " ").slice(0, 160) : ""}`;
}
