import { DiagnosticError } from "../syntax/diagnostic.js";
import type { CallExpression } from "../syntax/tree.js";
import { unknownValue, unmarkDeep } from "../values/construct.js";
import { convert } from "../values/convert.js";
import { LARGE_EXTENT } from "../values/large.js";
import { withMarks } from "../values/marks.js";
import { limitPassed } from "../values/meter.js";
import { describeProblem, ValueError } from "../values/path.js";
import { aType } from "../values/type-text.js";
import { deepMarks, extentOf, isSequence, type Value } from "../values/value.js";
import { blamedArguments, calledFunction } from "./call-blame.js";
import { type Evaluation, noteEngineLimit, type PartEvaluator, report, UNDECIDED, WITHHELD } from "./evaluation.js";
import { noteEffort, noteFileRead, noteUnrepeatable, reusingCall } from "./reuse.js";
import { ArgumentError, type ExpressionFunction, type Parameter, type Scope, type ValueFunction } from "./scope.js";

const parameterAt = (definition: ValueFunction, index: number): Parameter | undefined =>
  definition.parameters[index] ?? definition.variadic;

function arityProblem({ parameters, variadic }: ValueFunction, count: number): string | undefined {
  if (count === parameters.length || (variadic && count > parameters.length)) return undefined;
  const expected = `${variadic ? "at least " : ""}${parameters.length} argument${parameters.length === 1 ? "" : "s"}`;
  const missing = parameters[count];
  return `it takes ${expected}, but has ${count}${missing ? `; "${missing.name}" is missing` : ""}`;
}

function convertArgument(value: Value, parameter: Parameter, index: number): Value {
  if (value.kind === "null" && !parameter.allowNull) throw new ArgumentError(index, "it must not be null");
  try {
    return convert(value, parameter.type);
  } catch (caught) {
    throw caught instanceof ValueError ? new ArgumentError(index, describeProblem(caught)) : caught;
  }
}

function convertArguments(definition: ValueFunction, values: readonly Value[]): Value[] {
  const problem = arityProblem(definition, values.length);
  if (problem) throw new ValueError(problem);
  return values.map((value, index) => convertArgument(value, parameterAt(definition, index) as Parameter, index));
}

/** Calls a function as its parameters direct. Throws an ArgumentError or a ValueError. */
export const callFunction = (definition: ValueFunction, values: readonly Value[], scope: Scope): Value =>
  callConverted(definition, convertArguments(definition, values), scope);

function callConverted(definition: ValueFunction, values: readonly Value[], scope: Scope): Value {
  if (definition.impure) noteUnrepeatable();
  if (definition.readsFiles) noteFileRead();
  let marks = 0;
  let undecided = false;
  let unknown = false;
  const prepared = values.map((value, index) => {
    const parameter = parameterAt(definition, index) as Parameter;
    undecided ||= value.type.kind === "dynamic" && !parameter.allowDynamic;
    unknown ||= value.kind === "unknown" && !parameter.allowUnknown;
    if (parameter.allowMarked) return value;
    marks |= deepMarks(value);
    return unmarkDeep(value);
  });
  if (undecided) return withMarks(UNDECIDED, marks);
  const type = typeof definition.returns === "function" ? definition.returns(prepared) : definition.returns;
  const result = unknown ? unknownValue(type) : definition.call(prepared, type, scope);
  if (result.kind !== "unknown" || !definition.refinements) return withMarks(result, marks);
  return withMarks(
    unknownValue(result.type, { ...definition.refinements, ...result.refinements }),
    marks | result.marks,
  );
}

export function evaluateCall(call: CallExpression, evaluation: Evaluation, evaluatePart: PartEvaluator): Value {
  const { scope } = evaluation;
  const definition = scope.findFunction(call);
  return "evaluateCall" in definition
    ? callWithExpressions(call, definition, scope)
    : callWithValues(call, definition, evaluation, evaluatePart);
}

export function callWithValues(
  call: CallExpression,
  definition: ValueFunction,
  evaluation: Evaluation,
  evaluatePart: PartEvaluator,
): Value {
  const { scope, problems } = evaluation;
  const start = problems.length;
  const written = call.arguments.map((argument) => evaluatePart(argument, evaluation));
  const values = call.expandFinal ? expandFinal(call, definition, written, evaluation) : written;
  if (!values || limitPassed()) return UNDECIDED;
  // The checks of arguments quote no value. The function's own errors may, so they are withheld if one is secret.
  let secret = false;
  let isCalled = false;
  try {
    const convertedValues = convertArguments(definition, values);
    if (problems.length > start) return UNDECIDED;
    secret = values.some((value) => deepMarks(value) !== 0);
    isCalled = true;
    const extent = values.reduce((sum, value) => sum + extentOf(value), 0);
    noteEffort(extent);
    if (!scope.keptWork || extent < LARGE_EXTENT) return callConverted(definition, convertedValues, scope);
    return reusingCall(scope.keptWork, call, values, evaluation, () =>
      callConverted(definition, convertedValues, scope),
    );
  } catch (caught) {
    return reportFailure(call, definition, caught, { secret, given: isCalled ? values : undefined }, evaluation);
  }
}

function callWithExpressions(call: CallExpression, definition: ExpressionFunction, scope: Scope): Value {
  try {
    return definition.evaluateCall(call, scope);
  } catch (caught) {
    if (!(caught instanceof DiagnosticError)) throw caught;
    // A mistake that has its values already was made inside an argument, and is not this function's.
    const called = calledFunction(call, definition);
    throw new DiagnosticError(caught.diagnostics.map((it) => (it.values ? it : { ...it, called })));
  }
}

/** The arguments with the last one expanded by `...`. Undefined if their number is not known yet. */
function expandFinal(
  call: CallExpression,
  definition: ValueFunction,
  written: readonly Value[],
  evaluation: Evaluation,
): Value[] | undefined {
  const final = written.at(-1) ?? UNDECIDED;
  if (isSequence(final)) return written.slice(0, -1).concat(final.items.map((item) => withMarks(item, final.marks)));
  if (final.kind !== "unknown" || !["dynamic", "list", "set", "tuple"].includes(final.type.kind)) {
    const found = final.kind === "null" ? "null" : aType(final.type);
    const detail = `Only a list, set or tuple can be expanded with "...", but this value is ${found}.`;
    const subject = call.arguments.at(-1) ?? call;
    report(evaluation, "Invalid expanding argument", detail, subject, subject.range, {
      called: calledFunction(call, definition),
    });
  }
  return undefined;
}

const sentence = (text: string): string => (/[.?]$/.test(text) ? text : `${text}.`);

function reportFailure(
  call: CallExpression,
  definition: ValueFunction,
  caught: unknown,
  { secret, given }: { readonly secret: boolean; readonly given?: readonly Value[] },
  evaluation: Evaluation,
): Value {
  const explain = (lead: string, reason: string): string =>
    secret ? `${lead}. ${WITHHELD}` : sentence(`${lead}: ${reason}`);
  const called = calledFunction(call, definition);
  if (caught instanceof ArgumentError) {
    const name = parameterAt(definition, caught.index)?.name;
    const lead = `${name ? `The argument "${name}"` : "An argument"} of ${call.name}() is not suitable`;
    const argument = call.arguments[caught.index] ?? call.arguments.at(-1) ?? call;
    // An argument of the right type may be wrong only beside the others, as a key is that its map lacks.
    const subject = given ? call : argument;
    return report(evaluation, "Invalid function argument", explain(lead, caught.message), subject, argument.range, {
      called,
      blamed: blamedArguments(call, caught.index, given),
    });
  }
  if (caught instanceof RangeError) noteEngineLimit(caught);
  const failure =
    caught instanceof ValueError || caught instanceof RangeError || (secret && caught instanceof DiagnosticError);
  if (!failure) throw caught;
  const reason = caught instanceof ValueError ? describeProblem(caught) : caught.message;
  return report(
    evaluation,
    "Error in function call",
    explain(`The call of ${call.name}() failed`, reason),
    call,
    call.range,
    { called },
  );
}
