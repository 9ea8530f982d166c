import { type Diagnostic, DiagnosticError, fail } from "../syntax/diagnostic.js";
import { withinLimits } from "../syntax/refusal.js";
import type { Range } from "../syntax/source.js";
import type { CallExpression, Expression, Traversal } from "../syntax/tree.js";
import { boolValue, objectValue, tupleValue } from "../values/construct.js";
import { LIMITS } from "../values/limits.js";
import { withMarks } from "../values/marks.js";
import { limitPassed, pastLimit } from "../values/meter.js";
import { ValueError } from "../values/path.js";
import { stringType, type Type } from "../values/type.js";
import type { Value } from "../values/value.js";
import { holdsInfinity } from "../values/walk.js";
import { callWithValues, evaluateCall } from "./call.js";
import { evaluateConditional } from "./conditional.js";
import {
  converted,
  diagnosticOf,
  type Evaluation,
  noteEngineLimit,
  type Problem,
  type Purpose,
  report,
  reportThrown,
  required,
  UNDECIDED,
} from "./evaluation.js";
import { evaluateFor } from "./for.js";
import { valuesOfProblem } from "./involved-values.js";
import { evaluateBinary, evaluateUnary } from "./operators.js";
import { noteEffort, reusingPart } from "./reuse.js";
import type { Scope, ValueFunction } from "./scope.js";
import { evaluateSplat } from "./splat.js";
import { evaluateTemplate, evaluateTemplateJoin } from "./template.js";
import { followSteps, indexInto } from "./traverse.js";

/** A mistake inside a loop repeats for each element, and the first few say it all. */
const MAXIMUM_PROBLEMS_SHOWN = 20;

/** How many calls of `tryEvaluate` are under way. Nobody sees what fails inside one, so its values are not looked up. */
let attempts = 0;

function throwProblems(problems: readonly Problem[]): void {
  if (problems.length === 0 || limitPassed()) return;
  const distinct = new Map<string, Diagnostic>();
  for (const problem of problems.slice(0, MAXIMUM_PROBLEMS_SHOWN)) {
    const found = diagnosticOf(problem);
    const key = `${problem.range.start} ${found.summary} ${found.detail}`;
    if (!distinct.has(key))
      distinct.set(key, attempts > 0 ? found : { ...found, values: valuesOfProblem(problem), called: problem.called });
  }
  throw new DiagnosticError([...distinct.values()]);
}

/** The innermost part of an expression at which a limit was passed. A template's parts give way to the call. */
let refusedAt: Range | undefined;

/** Throws a DiagnosticError for a limit, and only notes other problems. */
function evaluateWhole(expression: Expression, evaluation: Evaluation): Value {
  if (!limitPassed()) refusedAt = undefined;
  return withinLimits(
    () => evaluatePart(expression, evaluation),
    () => refusedAt ?? expression.range,
  );
}

/** Throws a DiagnosticError with every mistake that it finds. */
export function evaluate(expression: Expression, scope: Scope): Value {
  if (expression.kind === "literal") return expression.value;
  const problems: Problem[] = [];
  const value = evaluateWhole(expression, { scope, problems });
  throwProblems(problems);
  return value;
}

/** For a function that takes its call unevaluated, and hands it on to a function of values. */
export function evaluateCallAs(call: CallExpression, definition: ValueFunction, scope: Scope): Value {
  const problems: Problem[] = [];
  const value = callWithValues(call, definition, { scope, problems }, evaluatePart);
  throwProblems(problems);
  return value;
}

/** Undefined if the expression fails. Much cheaper than catching what `evaluate` throws. */
export function tryEvaluate(expression: Expression, scope: Scope): Value | undefined {
  const problems: Problem[] = [];
  attempts++;
  try {
    const value = evaluateWhole(expression, { scope, problems });
    return problems.length === 0 ? value : undefined;
  } finally {
    attempts--;
  }
}

/** Evaluates and converts. `what` names the place in an error, as in "count". The result may be null or unknown. */
export function evaluateAs(expression: Expression, scope: Scope, type: Type, what: string): Value {
  const problems: Problem[] = [];
  const purpose = { summary: `Invalid value for ${what}`, subject: "The value" };
  const given = evaluate(expression, scope);
  if (given.type === type) return given;
  const value = withinLimits(
    () => converted(given, type, purpose, expression, { scope, problems }),
    () => expression.range,
  );
  throwProblems(problems);
  return value ?? UNDECIDED;
}

/** Refuses an infinite number in a value that may reach the state, whose JSON cannot hold one. */
export function refuseInfinity(value: Value, range: Range): void {
  if (holdsInfinity(value))
    fail(
      "Infinite number",
      "A division by zero or too large a power has given infinity, which cannot be stored.",
      range,
    );
}

/** Guards the stack. The count is global because templates and try() start evaluations of their own on it. */
let nesting = 0;

/** The others cost nothing beyond their parts. */
const mayBeCostly = ({ kind }: Expression): boolean =>
  kind !== "traversal" && kind !== "index" && kind !== "relative" && kind !== "parentheses" && kind !== "jsonString";

function evaluatePart(expression: Expression, evaluation: Evaluation): Value {
  noteEffort(1);
  if (expression.kind === "literal") return expression.value;
  if (limitPassed()) return UNDECIDED;
  const { scope, splatItem } = evaluation;
  nesting++;
  try {
    if (nesting > LIMITS.expressionDepth) throw pastLimit("expressionDepth");
    // A splat's element is an input that no reference names.
    const value =
      scope.keptWork && !splatItem && mayBeCostly(expression)
        ? reusingPart(scope.keptWork, expression, evaluation, dispatch)
        : dispatch(expression, evaluation);
    const assumed = scope.assumed?.(expression);
    return assumed === undefined ? value : withMarks(boolValue(assumed), value.marks);
  } catch (caught) {
    if (caught instanceof RangeError) noteEngineLimit(caught);
    else if (!(caught instanceof ValueError)) return reportThrown(evaluation, caught, expression);
    return report(evaluation, "Invalid expression", `This has no value: ${caught.message}.`, expression);
  } finally {
    nesting--;
    if (limitPassed() && refusedAt?.file !== expression.range.file) refusedAt = expression.range;
  }
}

function dispatch(expression: Expression, evaluation: Evaluation): Value {
  switch (expression.kind) {
    case "literal":
      return expression.value;
    case "traversal":
      return evaluateTraversal(expression, evaluation);
    case "relative":
      return followSteps(evaluatePart(expression.source, evaluation), expression, 0, evaluation);
    case "index": {
      const collection = evaluatePart(expression.collection, evaluation);
      return indexInto(
        collection,
        evaluatePart(expression.key, evaluation),
        expression.key.range,
        expression,
        evaluation,
      );
    }
    case "splat":
      return evaluateSplat(expression, evaluation, evaluatePart);
    case "splatItem":
      return evaluation.splatItem ?? UNDECIDED;
    case "parentheses":
    case "templateWrap":
      return evaluatePart(expression.inner, evaluation);
    case "unary":
      return evaluateUnary(expression, evaluation, evaluatePart);
    case "binary":
      return evaluateBinary(expression, evaluation, evaluatePart);
    case "conditional":
      return evaluateConditional(expression, evaluation, evaluatePart);
    case "tuple":
      return tupleValue(expression.items.map((item) => evaluatePart(item, evaluation)));
    case "object":
      return evaluateObject(expression, evaluation);
    case "for":
      return evaluateFor(expression, evaluation, evaluatePart);
    case "call":
      return evaluateCall(expression, evaluation, evaluatePart);
    case "template":
      return evaluateTemplate(expression, evaluation, evaluatePart);
    case "templateJoin":
      return evaluateTemplateJoin(expression, evaluation, evaluatePart);
    case "jsonString":
      return evaluatePart(expression.template(), evaluation);
  }
}

function evaluateTraversal(traversal: Traversal, evaluation: Evaluation): Value {
  const { value, consumed } = evaluation.scope.resolve(traversal);
  return followSteps(value, traversal, consumed, evaluation);
}

const OBJECT_KEY: Purpose = { summary: "Invalid object key", subject: "The key" };

function evaluateObject({ items }: Extract<Expression, { kind: "object" }>, evaluation: Evaluation): Value {
  const entries: [string, Value][] = [];
  let marks = 0;
  for (const item of items) {
    if (item.key.kind === "traversal" && item.key.steps.length > 0) {
      const detail = "If this key is a reference, put it in parentheses. If it is a name with dots, put it in quotes.";
      report(evaluation, "Ambiguous attribute key", detail, item.key);
      continue;
    }
    const key = required(evaluatePart(item.key, evaluation), stringType, OBJECT_KEY, item.key, evaluation);
    const value = evaluatePart(item.value, evaluation);
    marks |= key?.marks ?? 0;
    if (key?.kind === "string") entries.push([key.value, value]);
  }
  return entries.length === items.length ? withMarks(objectValue(entries), marks) : UNDECIDED;
}
