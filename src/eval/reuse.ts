/**
 * Spares the instances of a block, and the turns of a loop, the work that they have in common. Nothing is decided from
 * names: a costly part of an expression keeps its last result with the values that it read, and gives that result again
 * while it would read the same ones. So it holds across modules, dynamic blocks and templates alike.
 */

import { diagnosticsOf } from "../syntax/diagnostic.js";
import type { Expression, Traversal } from "../syntax/tree.js";
import { contentOf, LARGE_EXTENT } from "../values/large.js";
import { limitPassed, spentSoFar } from "../values/meter.js";
import { typesEqual } from "../values/type.js";
import { isContainer, isWhollyKnown, membersOf, sizeOf, type Value } from "../values/value.js";
import type { Evaluation, PartEvaluator } from "./evaluation.js";
import type { KeptWork, Site } from "./kept-work.js";
import { traversalsIn } from "./references.js";
import type { Scope } from "./scope.js";

/** Looking a reference up again is worth this much effort. */
const EFFORT_OF_AN_INPUT = 8;
/** A part whose inputs change each time is tried again only after this many evaluations. */
const PAUSE_AFTER_A_MISS = 8;
/** Brackets that are written around large values, as in `flatten([a, b])`, are new each time and are looked into. */
const WRAPPER = { members: 16, depth: 3 };

// These counts are global, since functions such as try() start evaluations of their own. Only differences count.
let effort = 0;
let fileReads = 0;
let unrepeatables = 0;

/** Counts work that builds nothing. */
export function noteEffort(amount: number): void {
  effort += amount;
}

export function noteFileRead(): void {
  fileReads++;
  effort += LARGE_EXTENT;
}

/** The evaluation under way has met something that may give another result next time. */
export function noteUnrepeatable(): void {
  unrepeatables++;
}

/** Whether nothing can tell two values apart. It is quick, and may say no where they are equal. */
function isSame(a: Value, b: Value, depth = WRAPPER.depth): boolean {
  if (a === b) return true;
  if (a.kind !== b.kind || a.marks !== b.marks) return false;
  if (a.kind === "number" && b.kind === "number") return Object.is(a.value, b.value) && a.precision === b.precision;
  if ("value" in a && "value" in b) return a.value === b.value;
  if (a.kind === "unknown" && b.kind === "unknown" && a.refinements !== b.refinements) return false;
  if (!isContainer(a) || !isContainer(b)) return typesEqual(a.type, b.type);
  if (contentOf(a) === contentOf(b)) return a.type === b.type;
  if (depth === 0 || a.extent !== b.extent || sizeOf(a) !== sizeOf(b) || sizeOf(a) > WRAPPER.members) return false;
  if ("entries" in a && "entries" in b && ![...a.entries.keys()].every((key) => b.entries.has(key))) return false;
  const others = [...membersOf(b)];
  const isSameMember = (member: Value, index: number): boolean => isSame(member, others[index] as Value, depth - 1);
  return [...membersOf(a)].every(isSameMember) && typesEqual(a.type, b.type);
}

/** Undefined if a name means nothing, which only the evaluation can tell to be a mistake. */
function valuesOf(references: readonly Traversal[], scope: Scope): Value[] | undefined {
  try {
    return references.map((reference) => scope.resolve(reference).value);
  } catch (caught) {
    diagnosticsOf(caught);
    return undefined;
  }
}

/** Evaluates a part, unless its references stand for what they did last time. */
export function reusingPart(
  { parts }: KeptWork,
  expression: Expression,
  evaluation: Evaluation,
  evaluate: PartEvaluator,
): Value {
  const site = parts.get(expression);
  if (site && site.pause-- <= 0) {
    site.references ??= traversalsIn(expression);
    const isWorthIt = site.effort > EFFORT_OF_AN_INPUT * site.references.length;
    const inputs = isWorthIt && valuesOf(site.references, evaluation.scope);
    if (inputs) return recall(site, inputs, evaluation, () => evaluate(expression, evaluation));
  }
  const before = effort + spentSoFar();
  const result = evaluate(expression, evaluation);
  const used = effort + spentSoFar() - before;
  if (site) site.effort = used;
  else if (used >= LARGE_EXTENT) parts.set(expression, { effort: used, pause: 0 });
  return result;
}

/** Makes a call, unless its arguments are those of last time, as they often are in `keys(local.m[each.value.kind])`. */
export function reusingCall(
  { calls }: KeptWork,
  expression: Expression,
  values: readonly Value[],
  evaluation: Evaluation,
  call: () => Value,
): Value {
  const site = calls.get(expression);
  if (!site) calls.set(expression, { effort: 0, pause: 0 });
  return site && site.pause-- <= 0 ? recall(site, values, evaluation, call) : call();
}

function recall(site: Site, inputs: readonly Value[], { scope, problems }: Evaluation, compute: () => Value): Value {
  const { kept } = site;
  const fits =
    kept?.inputs.length === inputs.length &&
    (!kept.fileView || kept.fileView === scope.fileView) &&
    inputs.every((input, index) => isSame(input, kept.inputs[index] as Value));
  if (kept && fits) {
    kept.wasUsed = true;
    // What lies around this part is as bound to the files as it is.
    if (kept.fileView) noteFileRead();
    return kept.result;
  }
  site.kept = undefined;
  if (kept && !kept.wasUsed) {
    site.pause = PAUSE_AFTER_A_MISS;
    return compute();
  }
  const [problemsBefore, readsBefore, unrepeatablesBefore] = [problems.length, fileReads, unrepeatables];
  const result = compute();
  const hasRead = fileReads > readsBefore;
  const isRepeatable = problems.length === problemsBefore && unrepeatables === unrepeatablesBefore && !limitPassed();
  // A file that has changed since the plan gives an unknown value, and each read must be refused for that.
  if (isRepeatable && (!hasRead || (scope.fileView && isWhollyKnown(result))))
    site.kept = { inputs, result, fileView: hasRead ? scope.fileView : undefined, wasUsed: false };
  else site.pause = PAUSE_AFTER_A_MISS;
  return result;
}
