import { lazyLibrary } from "../../eval/functions/lazy.js";
import { identical } from "../../values/identical.js";
import { pathsMarked } from "../../values/marks.js";
import { formatNumber } from "../../values/number.js";
import { compareKeys } from "../../values/text.js";
import { deepMarks, isMapping, isSequence, isWhollyKnown, SENSITIVE, type Value } from "../../values/value.js";

/** A value before and after a change. A side is missing where the attribute or element does not exist. */
export interface Pair {
  readonly before?: Value;
  readonly after?: Value;
}

/** A pair inside another, with its key, or with its positions on the two sides. */
export interface Member extends Pair {
  readonly steps: readonly (string | number | undefined)[];
}

export type DiffKind = "same" | "add" | "remove" | "change";

export function diffKindOf({ before, after }: Pair): DiffKind {
  if (!before) return after ? "add" : "same";
  if (!after) return "remove";
  if (!isWhollyKnown(after)) return "change";
  return before === after || (identical(before, after) && markedAlike(before, after)) ? "same" : "change";
}

function markedAlike(before: Value, after: Value): boolean {
  const places = (value: Value): string => JSON.stringify(pathsMarked(value, SENSITIVE));
  return !((deepMarks(before) | deepMarks(after)) & SENSITIVE) || places(before) === places(after);
}

const unlessNull = (value: Value | undefined): Value | undefined => (value?.kind === "null" ? undefined : value);

export const withoutNulls = <Sides extends Pair>(pair: Sides): Sides =>
  pair.before?.kind === "null" || pair.after?.kind === "null"
    ? { ...pair, before: unlessNull(pair.before), after: unlessNull(pair.after) }
    : pair;

/** The entries of two maps or objects, by key. */
export function pairEntries({ before, after }: Pair): (Member & { readonly key: string })[] {
  const [old, next] = [before, after].map((value) => (value && isMapping(value) ? value.entries : undefined));
  const keys =
    old && next ? [...new Set([...old.keys(), ...next.keys()])].sort(compareKeys) : [...((old ?? next)?.keys() ?? [])];
  return keys.map((key) => ({ key, steps: [key], before: old?.get(key), after: next?.get(key) }));
}

/** The items of two sequences. In a list, those that take each other's place are paired. */
export function pairItems({ before, after }: Pair): Member[] {
  const [old = [], next = []] = [before, after].map((value) => (value && isSequence(value) ? value.items : undefined));
  const member = ([from, to]: Positions): Member => ({
    steps: [from, to],
    before: old[from ?? -1],
    after: next[to ?? -1],
  });
  if (!before || !after || before === after)
    return (before ? old : next).map((_, index) => member([before && index, after && index]));
  const texts = [old.map(fingerprint), next.map(fingerprint)] as const;
  return (after.kind === "set" ? matchMembers(...texts) : align(...texts, true)).map(member);
}

/** A text that is equal for equal values, whatever their marks. */
function fingerprint(value: Value): string {
  if (isSequence(value)) return `[${value.items.map(fingerprint)}]`;
  if (isMapping(value))
    return `{${[...value.entries].map(([key, member]) => `${JSON.stringify(key)}:${fingerprint(member)}`)}}`;
  if (value.kind === "number") return formatNumber(value.value);
  return "value" in value ? JSON.stringify(value.value) : value.kind;
}

type Positions = readonly [before: number | undefined, after: number | undefined];

function matchMembers(before: readonly string[], after: readonly string[]): Positions[] {
  const positions = new Map(after.map((text, index) => [text, index]));
  const matched = before.map((text, index): Positions => [index, positions.get(text)]);
  const taken = new Set(matched.map(([, to]) => to));
  const added = after.flatMap((_, index): Positions[] => (taken.has(index) ? [] : [[undefined, index]]));
  return [...matched.filter(([, to]) => to === undefined), ...added, ...matched.filter(([, to]) => to !== undefined)];
}

/** Diffing costs the length times the number of edits. Past this many, items are compared by position. */
const MOST_EDITS = 500;

const diff = lazyLibrary<typeof import("diff")>("diff");

/** Lines up two sequences. With `pairUp`, what is removed and added at one place is paired off. */
export function align(before: readonly string[], after: readonly string[], pairUp: boolean): Positions[] {
  const runs = diff().diffArrays([...before], [...after], { maxEditLength: MOST_EDITS }) ?? [];
  const positions: Positions[] = [];
  let [from, to] = [0, 0];
  const advance = (fromEnd: number, toEnd: number, paired: boolean): void => {
    while (paired && from < fromEnd && to < toEnd) positions.push([from++, to++]);
    while (from < fromEnd) positions.push([from++, undefined]);
    while (to < toEnd) positions.push([undefined, to++]);
  };
  let [removed, added] = [0, 0];
  for (const run of runs) {
    if (run.removed) removed += run.count;
    else if (run.added) added += run.count;
    else {
      advance(from + removed, to + added, pairUp);
      advance(from + run.count, to + run.count, true);
      [removed, added] = [0, 0];
    }
  }
  advance(before.length, after.length, pairUp);
  return positions;
}
