import { withMembers } from "./construct.js";
import { identical } from "./identical.js";
import { LARGE_EXTENT } from "./large.js";
import { LIMITS } from "./limits.js";
import { isInfinite } from "./number.js";
import { type Path, type PathStep, stepKey } from "./path.js";
import {
  COLLECTION_EXTENT,
  type ContainerValue,
  extentOf,
  extentOfText,
  isContainer,
  isMapping,
  isWhollyKnown,
  LEVELS_OF_A_VALUE,
  membersOf,
  sizeOf,
  type Value,
  writtenExtentOf,
} from "./value.js";

export function membersWithSteps(container: ContainerValue): (readonly [PathStep, Value])[] {
  if ("items" in container) return container.items.map((item, key) => [{ key }, item]);
  return Array.from(container.entries, ([key, member]) => [
    container.kind === "map" ? { key } : { attribute: key },
    member,
  ]);
}

function memberAt(value: Value, step: PathStep): Value | undefined {
  const key = stepKey(step);
  if (isMapping(value)) return value.entries.get(String(key));
  return (value.kind === "list" || value.kind === "tuple") && typeof key === "number" ? value.items[key] : undefined;
}

/** The member at a path, with the marks of all that contains it. Nothing lies inside a null or an unknown. */
export function valueAt(value: Value, path: Path): Value | undefined {
  let current = value;
  let marks = value.marks;
  for (const step of path) {
    const member = memberAt(current, step);
    if (!member) return undefined;
    current = member;
    marks |= member.marks;
  }
  return marks === current.marks ? current : { ...current, marks };
}

/** Replaces members first, then what contains them. A set's members get their positions as steps. */
export function transform(value: Value, replace: (value: Value, path: Path) => Value): Value {
  const visit = (current: Value, path: Path): Value =>
    replace(
      isContainer(current) ? withMembers(current, (member, step) => visit(member, [...path, step])) : current,
      path,
    );
  return visit(value, []);
}

/** Whether a value holds an infinite number. Arithmetic can give one, but JSON, and so the state, cannot hold it. */
export function holdsInfinity(value: Value): boolean {
  if (!isContainer(value)) return value.kind === "number" && isInfinite(value.value);
  for (const member of membersOf(value)) if (holdsInfinity(member)) return true;
  return false;
}

function linesIn(text: string): number {
  let lines = 1;
  for (let at = text.indexOf("\n"); at >= 0; at = text.indexOf("\n", at + 1)) lines++;
  return lines;
}

/** Text is sent, stored and shown in one piece, so it counts half as much here as in an extent. */
const shownExtentOfText = ({ length }: string): number => extentOfText(length) >>> 1;

function shownExtentAt(value: Value, level: number): number {
  const indentation = Math.ceil(level / LEVELS_OF_A_VALUE);
  if (value.kind === "string") return indentation * linesIn(value.value) + shownExtentOfText(value.value);
  if (!isContainer(value)) return indentation * extentOf(value);
  let extent = indentation * COLLECTION_EXTENT;
  if (isMapping(value)) for (const key of value.entries.keys()) extent += shownExtentOfText(key);
  for (const member of membersOf(value)) extent += shownExtentAt(member, level + 1);
  return extent;
}

/** The measure of a value that is stored, and that a plan shows line by line. One that is small, or too large anyway, is not walked. */
export function shownExtentOf(value: Value): number {
  const extent = extentOf(value);
  return extent < LARGE_EXTENT || extent > 2 * LIMITS.storedSize ? writtenExtentOf(value) : shownExtentAt(value, 1);
}

export function unknownAsNull(value: Value): Value {
  if (isWhollyKnown(value)) return value;
  return isContainer(value)
    ? withMembers(value, unknownAsNull)
    : { kind: "null", type: value.type, marks: value.marks };
}

/** The innermost places where two values differ. A set, or a sequence whose length changed, differs as a whole. */
export function changedPaths(a: Value, b: Value): Path[] {
  const paths: Path[] = [];
  const visit = (before: Value | undefined, after: Value | undefined, path: Path): void => {
    if (before && after && identical(before, after)) return;
    const found = paths.length;
    if (before && after && isContainer(before) && isContainer(after) && comparableByMember(before, after)) {
      for (const [step, member] of membersWithSteps(before)) visit(member, memberAt(after, step), [...path, step]);
      for (const [step] of membersWithSteps(after)) if (!memberAt(before, step)) paths.push([...path, step]);
    }
    if (paths.length === found) paths.push(path);
  };
  visit(a, b, []);
  return paths;
}

const comparableByMember = (a: ContainerValue, b: ContainerValue): boolean =>
  a.kind === b.kind && a.kind !== "set" && (isMapping(a) || sizeOf(a) === sizeOf(b));
