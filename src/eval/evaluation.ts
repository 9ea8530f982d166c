import { type Diagnostic, diagnosticsOf, error } from "../syntax/diagnostic.js";
import type { Range } from "../syntax/source.js";
import type { Expression, ForExpression } from "../syntax/tree.js";
import { unknownValue } from "../values/construct.js";
import { convert } from "../values/convert.js";
import { pastLimit } from "../values/meter.js";
import { describeProblem, ValueError } from "../values/path.js";
import type { Type } from "../values/type.js";
import type { Value } from "../values/value.js";
import type { Scope } from "./scope.js";

/** The element that a `for` is at. */
export interface Iteration {
  readonly loop: ForExpression;
  readonly collection: Value;
  readonly key: Value;
  readonly value: Value;
}

/** A mistake, with what it takes to explain it. try() and conditionals drop most, so the explaining is left for later. */
export interface Problem extends Pick<Diagnostic, "summary" | "values" | "called"> {
  readonly detail?: string | (() => string);
  readonly range: Range;
  /** The expression whose references are the values involved, unless `values` has them already. */
  readonly subject: Expression;
  /** The parts of the subject whose references Terraform lists, if not all of it. */
  readonly blamed?: readonly Expression[];
  readonly scope: Scope;
  /** The loops that it lies in, innermost first. Each adds itself. */
  iterations: readonly Iteration[] | undefined;
}

/**
 * An expression that fails notes a problem and still gives a value, as precise as can be. That finds several mistakes
 * in one pass, and a conditional needs the type even of a branch that failed.
 */
export interface Evaluation {
  readonly scope: Scope;
  readonly problems: Problem[];
  /** The element that the innermost splat is at. */
  readonly splatItem?: Value;
}

/** Evaluates a part of an expression. */
export type PartEvaluator = (expression: Expression, evaluation: Evaluation) => Value;

export const UNDECIDED: Value = unknownValue();

/** Notes a problem, and gives the unknown value that stands in for the result. */
export function report(
  { problems, scope }: Evaluation,
  summary: string,
  detail: string | (() => string),
  subject: Expression,
  range = subject.range,
  ofCall?: Pick<Problem, "called" | "blamed">,
): Value {
  problems.push({ summary, detail, range, subject, scope, iterations: undefined, ...ofCall });
  return UNDECIDED;
}

/** JavaScript has limits of its own, and one that is met counts as cairn's nearest. */
export function noteEngineLimit({ message }: RangeError): void {
  if (message.includes("string length")) pastLimit("stringLength");
  else if (message.includes("call stack")) pastLimit("expressionDepth");
  else if (/array length|maximum size/.test(message)) pastLimit("builtSize");
}

export function reportThrown({ problems, scope }: Evaluation, caught: unknown, subject: Expression): Value {
  for (const { summary, detail, values, called, range = subject.range } of diagnosticsOf(caught))
    problems.push({ summary, detail, values, called, range, subject, scope, iterations: undefined });
  return UNDECIDED;
}

/** A problem in words, without its values. */
export function diagnosticOf({ summary, detail, range, iterations }: Problem): Diagnostic {
  // The elements of a marked collection are unmarked inside the loop, so any message might quote them.
  if (iterations?.some(({ collection }) => collection.marks !== 0)) return error(summary, WITHHELD, range);
  return error(summary, typeof detail === "function" ? detail() : detail, range);
}

export const WITHHELD = "The reason is not shown, because it could reveal a sensitive value.";

/** What is said when a value does not suit its place: "SUBJECT is not suitable: ...". */
export interface Purpose {
  readonly summary: string;
  readonly subject: string;
}

/** Undefined, with a problem noted, if the value of `subject` does not convert. */
export function converted(
  value: Value,
  type: Type,
  purpose: Purpose,
  subject: Expression,
  evaluation: Evaluation,
  range = subject.range,
): Value | undefined {
  try {
    return convert(value, type);
  } catch (caught) {
    if (!(caught instanceof ValueError)) throw caught;
    const detail = `${purpose.subject} is not suitable: ${describeProblem(caught)}.`;
    report(evaluation, purpose.summary, detail, subject, range);
    return undefined;
  }
}

/** As `converted`, and null is refused too. */
export function required(
  value: Value,
  type: Type,
  purpose: Purpose,
  subject: Expression,
  evaluation: Evaluation,
  range = subject.range,
): Value | undefined {
  if (value.kind !== "null") return converted(value, type, purpose, subject, evaluation, range);
  report(evaluation, purpose.summary, `${purpose.subject} must not be null.`, subject, range);
  return undefined;
}
