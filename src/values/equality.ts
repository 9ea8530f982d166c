import { boolValue, unknownValue } from "./construct.js";
import { identical } from "./identical.js";
import { withMarks } from "./marks.js";
import { excludes } from "./range.js";
import { boolType, typesEqual } from "./type.js";
import { conforms, hasDynamic } from "./type-text.js";
import {
  type ContainerValue,
  deepMarks,
  isContainer,
  isWhollyKnown,
  membersOf,
  sizeOf,
  type UnknownValue,
  type Value,
} from "./value.js";

/** The `==` operator: it converts nothing, and is unknown while the answer depends on an unknown. */
export function equals(a: Value, b: Value): Value {
  const answer = decide(a, b);
  const result = answer === undefined ? unknownValue(boolType, { notNull: true }) : boolValue(answer);
  return withMarks(result, deepMarks(a) | deepMarks(b));
}

/** Whether two values are equal, or undefined if that depends on an unknown. */
function decide(a: Value, b: Value): boolean | undefined {
  if (a.kind === "unknown") return b.kind === "unknown" ? undefined : decideWithUnknown(a, b);
  if (b.kind === "unknown") return decideWithUnknown(b, a);
  if (a.kind === "null" || b.kind === "null") return a.kind === b.kind;
  if (isWhollyKnown(a) && isWhollyKnown(b)) return identical(a, b);
  if (hasUndecidedType(a) || hasUndecidedType(b)) {
    return conforms(a.type, b.type) || conforms(b.type, a.type) ? undefined : false;
  }
  return isContainer(a) && isContainer(b) && typesEqual(a.type, b.type) ? decideByMember(a, b) : false;
}

function decideWithUnknown(unknown: UnknownValue, known: Value): false | undefined {
  if (excludes(unknown, known)) return false;
  if (known.kind === "null") return undefined;
  const fits = hasDynamic(unknown.type) ? conforms(known.type, unknown.type) : typesEqual(known.type, unknown.type);
  return fits ? undefined : false;
}

function hasUndecidedType(value: Value): boolean {
  if (isWhollyKnown(value)) return false;
  return isContainer(value) ? [...membersOf(value)].some(hasUndecidedType) : hasDynamic(value.type);
}

function decideByMember(a: ContainerValue, b: ContainerValue): boolean | undefined {
  if (a.kind === "set") return undefined;
  if (sizeOf(a) !== sizeOf(b)) return false;
  for (const [key, member] of "items" in a ? a.items.entries() : a.entries) {
    const other = "items" in b ? b.items[key as number] : b.entries.get(key as string);
    const answer = other ? decide(member, other) : false;
    if (answer !== true) return answer;
  }
  return true;
}
