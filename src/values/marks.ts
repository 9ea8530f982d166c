import { nullValue, withMembers } from "./construct.js";
import { addToGroup } from "./group-by.js";
import { formatPath, type Path, type PathStep, stepKey } from "./path.js";
import { deepMarks, EPHEMERAL, isContainer, type Marks, SENSITIVE, type Value } from "./value.js";
import { membersWithSteps, valueAt } from "./walk.js";

/** Adds marks to the value itself. */
export function withMarks<Marked extends Value>(value: Marked, marks: Marks): Marked {
  return (value.marks | marks) === value.marks ? value : { ...value, marks: value.marks | marks };
}

/** Takes marks off the value itself; its members keep theirs. */
export function withoutMarks<Marked extends Value>(value: Marked, marks: Marks = SENSITIVE | EPHEMERAL): Marked {
  return (value.marks & marks) === 0 ? value : { ...value, marks: value.marks & ~marks };
}

/** Every place that carries the mark, outer ones first. */
export function pathsMarked(value: Value, mark: Marks): Path[] {
  const paths: Path[] = [];
  const visit = (current: Value, path: Path): void => {
    if (current.marks & mark) paths.push(path);
    if (!isContainer(current) || !(current.nestedMarks & mark)) return;
    for (const [step, member] of membersWithSteps(current)) {
      if (deepMarks(member) & mark) visit(member, [...path, step]);
    }
  };
  visit(value, []);
  return paths;
}

/** Paths that lead nowhere are ignored. One that leads into a set marks the whole set. */
export function markPaths(value: Value, paths: readonly Path[], mark: Marks): Value {
  return markFrom(value, paths, mark, 0);
}

function markFrom(value: Value, paths: readonly Path[], mark: Marks, depth: number): Value {
  let here = false;
  const byMember = new Map<string | number, Path[]>();
  for (const path of paths) {
    if (path.length === depth || value.kind === "set") {
      here = true;
      continue;
    }
    addToGroup(byMember, stepKey(path[depth] as PathStep), path);
  }
  const marked = here ? withMarks(value, mark) : value;
  if (byMember.size === 0 || !isContainer(marked)) return marked;
  return withMembers(marked, (member, step) => {
    const group = byMember.get(stepKey(step));
    return group ? markFrom(member, group, mark, depth + 1) : member;
  });
}

/** Each value with the mark becomes a null that keeps its marks. */
export function nullMarked(value: Value, mark: Marks): Value {
  if (value.marks & mark) return withMarks(nullValue(value.type), value.marks);
  if (!isContainer(value) || !(value.nestedMarks & mark)) return value;
  return withMembers(value, (member) => nullMarked(member, mark));
}

export const isSecretAt = (path: Path, ...values: readonly (Value | undefined)[]): boolean =>
  values.some((value) => value && (valueAt(value, path)?.marks ?? 0) & SENSITIVE);

/** The keys inside a secret are secret too, so each path ends where it enters one in any of these values. */
export function visiblePaths(paths: readonly Path[], ...values: readonly (Value | undefined)[]): Path[] {
  const visible = paths.map((path) => {
    const depth = path.findIndex((_, length) => isSecretAt(path.slice(0, length), ...values));
    return depth < 0 ? path : path.slice(0, depth);
  });
  return [...new Map(visible.map((path) => [formatPath(path), path])).values()];
}
