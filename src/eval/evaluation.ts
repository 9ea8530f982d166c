import { type Diagnostic, DiagnosticError, diagnosticsOf, error } from "../syntax/diagnostic.js";
import type { Range } from "../syntax/source.js";
import type { Expression } from "../syntax/tree.js";
import { unknownValue } from "../values/construct.js";
import { convert } from "../values/convert.js";
import { describeProblem, ValueError } from "../values/path.js";
import type { Type } from "../values/type.js";
import type { Value } from "../values/value.js";
import type { Scope } from "./scope.js";

/** A diagnostic that is built only if it is shown. try() and conditionals drop most, and suggestions cost time. */
export type LazyDiagnostic = () => Diagnostic;

/**
 * An expression that fails notes a problem and still gives a value, as precise as can be. That finds several mistakes
 * in one pass, and a conditional needs the type even of a branch that failed.
 */
export interface Evaluation {
  readonly scope: Scope;
  readonly problems: LazyDiagnostic[];
  /** The element that the innermost splat is at. */
  readonly splatItem?: Value;
  /** The product of the lengths of the `for` expressions around this place. */
  readonly repetitions?: number;
}

/** Evaluates a part of an expression. */
export type PartEvaluator = (expression: Expression, evaluation: Evaluation) => Value;

export const UNDECIDED: Value = unknownValue();

/** Notes a problem, and gives the unknown value that stands in for the result. */
export function report(
  problems: LazyDiagnostic[],
  summary: string,
  detail: string | (() => string),
  range?: Range,
): Value {
  problems.push(() => error(summary, typeof detail === "string" ? detail : detail(), range));
  return UNDECIDED;
}

export function reportThrown(problems: LazyDiagnostic[], caught: unknown, range: Range): Value {
  for (const diagnostic of diagnosticsOf(caught))
    problems.push(() => ({ ...diagnostic, range: diagnostic.range ?? range }));
  return UNDECIDED;
}

/** A mistake inside a loop repeats for each element, and the first few say it all. */
const MAXIMUM_PROBLEMS_SHOWN = 20;

export function throwProblems(problems: readonly LazyDiagnostic[]): void {
  if (problems.length === 0) return;
  const diagnostics = problems.slice(0, MAXIMUM_PROBLEMS_SHOWN).map((problem) => problem());
  const distinct = new Map(
    diagnostics.map((found) => [`${found.range?.start} ${found.summary} ${found.detail}`, found]),
  );
  throw new DiagnosticError([...distinct.values()]);
}

export const WITHHELD = "The reason is not shown, because it could reveal a sensitive value.";

/** What is said when a value does not suit its place: "SUBJECT is not suitable: ...". */
export interface Purpose {
  readonly summary: string;
  readonly subject: string;
}

/** Undefined, with a problem noted, if the value does not convert. */
export function converted(
  value: Value,
  type: Type,
  purpose: Purpose,
  range: Range,
  problems: LazyDiagnostic[],
): Value | undefined {
  try {
    return convert(value, type);
  } catch (caught) {
    if (!(caught instanceof ValueError)) throw caught;
    report(problems, purpose.summary, `${purpose.subject} is not suitable: ${describeProblem(caught)}.`, range);
    return undefined;
  }
}

/** As `converted`, and null is refused too. */
export function required(
  value: Value,
  type: Type,
  purpose: Purpose,
  range: Range,
  problems: LazyDiagnostic[],
): Value | undefined {
  if (value.kind !== "null") return converted(value, type, purpose, range, problems);
  report(problems, purpose.summary, `${purpose.subject} must not be null.`, range);
  return undefined;
}
