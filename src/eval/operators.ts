import type { BinaryOperator, Expression } from "../syntax/tree.js";
import { boolValue, unknownValue } from "../values/construct.js";
import { equals } from "../values/equality.js";
import { withMarks } from "../values/marks.js";
import { add, compareNumbers, divide, multiply, negate, subtract } from "../values/number.js";
import { ValueError } from "../values/path.js";
import { calculate, remainder } from "../values/precision.js";
import { rangeOf } from "../values/range.js";
import { boolType, dynamicType, numberType, type Type } from "../values/type.js";
import type { NumberValue, Value } from "../values/value.js";
import { extentOf } from "../values/value.js";
import {
  converted,
  type Evaluation,
  type PartEvaluator,
  type Problem,
  type Purpose,
  report,
  required,
} from "./evaluation.js";
import { noteEffort } from "./reuse.js";

type Binary = Extract<Expression, { kind: "binary" }>;

interface Operation {
  readonly operand: Type;
  readonly result: Type;
  /** Gets operands that have been converted to `operand`. They can be null only if that type is dynamic. */
  apply(left: Value, right: Value): Value;
}

const UNKNOWN_BOOL = unknownValue(boolType, { notNull: true });
const UNKNOWN_NUMBER = unknownValue(numberType, { notNull: true });

const arithmetic = (compute: (a: NumberValue, b: NumberValue) => NumberValue): Operation => ({
  operand: numberType,
  result: numberType,
  apply: (left, right) => (left.kind === "number" && right.kind === "number" ? compute(left, right) : UNKNOWN_NUMBER),
});

const not = (value: Value): Value => (value.kind === "bool" ? withMarks(boolValue(!value.value), value.marks) : value);

const is = (value: Value, bool: boolean): boolean => value.kind === "bool" && value.value === bool;

/** `decisive` is the operand that settles the result alone: true for `||`, false for `&&`. */
const logic = (decisive: boolean): Operation => ({
  operand: boolType,
  result: boolType,
  apply(left, right) {
    if (is(left, decisive) || is(right, decisive)) return boolValue(decisive);
    return left.kind === "bool" && right.kind === "bool" ? boolValue(!decisive) : UNKNOWN_BOOL;
  },
});

function certainlyBelow(a: Value, b: Value): boolean {
  const { maximum } = rangeOf(a);
  const { minimum } = rangeOf(b);
  return maximum !== undefined && minimum !== undefined && compareNumbers(maximum.bound, minimum.bound) < 0;
}

function lessThan(a: Value, b: Value): Value {
  if (a.kind === "number" && b.kind === "number") return boolValue(compareNumbers(a.value, b.value) < 0);
  if (certainlyBelow(a, b)) return boolValue(true);
  return certainlyBelow(b, a) ? boolValue(false) : UNKNOWN_BOOL;
}

const or = logic(true);
const atMost = (a: Value, b: Value): Value => or.apply(lessThan(a, b), equals(a, b));
const comparison = (apply: Operation["apply"]): Operation => ({ operand: numberType, result: boolType, apply });

const OPERATIONS: Readonly<Record<BinaryOperator, Operation>> = {
  "||": or,
  "&&": logic(false),
  "==": { operand: dynamicType, result: boolType, apply: equals },
  "!=": { operand: dynamicType, result: boolType, apply: (left, right) => not(equals(left, right)) },
  "<": comparison(lessThan),
  ">": comparison((left, right) => lessThan(right, left)),
  "<=": comparison(atMost),
  ">=": comparison((left, right) => atMost(right, left)),
  "+": arithmetic((a, b) => calculate(add, a, b)),
  "-": arithmetic((a, b) => calculate(subtract, a, b)),
  "*": arithmetic((a, b) => calculate(multiply, a, b)),
  "/": arithmetic((a, b) => calculate(divide, a, b)),
  "%": arithmetic(remainder),
};

const OPERAND: Purpose = { summary: "Invalid operand", subject: "The operand" };
const LEFT: Purpose = { summary: OPERAND.summary, subject: "The left operand" };
const RIGHT: Purpose = { summary: OPERAND.summary, subject: "The right operand" };

export function evaluateUnary(
  { operator, operand }: Extract<Expression, { kind: "unary" }>,
  evaluation: Evaluation,
  evaluatePart: PartEvaluator,
): Value {
  const type = operator === "!" ? boolType : numberType;
  const value = required(evaluatePart(operand, evaluation), type, OPERAND, operand, evaluation);
  if (!value) return unknownValue(type);
  if (value.kind === "number") return { ...value, value: negate(value.value) };
  return value.kind === "bool" ? not(value) : unknownValue(type, { notNull: true });
}

/** A chain such as `a + b + c` leans left and may be very long, so it is taken in a loop. */
export function evaluateBinary(expression: Binary, evaluation: Evaluation, evaluatePart: PartEvaluator): Value {
  const chain: Binary[] = [];
  let first: Expression = expression;
  for (; first.kind === "binary"; first = first.left) chain.push(first);
  const { problems } = evaluation;
  const start = problems.length;
  let value = evaluatePart(first, evaluation);
  for (const link of chain.reverse()) {
    const middle = problems.length;
    value = combine(link, value, evaluatePart(link.right, evaluation), { problems, start, middle }, evaluation);
  }
  return value;
}

/** The left operand's problems run from `start` to `middle`, and the right one's from there to the end. */
interface OperandProblems {
  readonly problems: Problem[];
  readonly start: number;
  readonly middle: number;
}

function combine(
  expression: Binary,
  givenLeft: Value,
  givenRight: Value,
  found: OperandProblems,
  evaluation: Evaluation,
): Value {
  const { operator } = expression;
  const { operand, result, apply } = OPERATIONS[operator];
  const { problems, start } = found;
  const left = converted(givenLeft, operand, LEFT, expression.left, evaluation);
  const right = converted(givenRight, operand, RIGHT, expression.right, evaluation);
  if (!left || !right) return unknownValue(result);
  const marks = left.marks | right.marks;
  const settled = operand === boolType && shortCircuit(operator === "||", left, right, found);
  if (settled) return withMarks(settled, marks);
  if (problems.length > start) return withMarks(unknownValue(result), marks);
  if (operand !== dynamicType) {
    required(left, operand, LEFT, expression, evaluation, expression.left.range);
    required(right, operand, RIGHT, expression, evaluation, expression.right.range);
    if (problems.length > start) return unknownValue(result);
  }
  if (operand === dynamicType) noteEffort(Math.min(extentOf(left), extentOf(right)));
  try {
    return withMarks(apply(left, right), marks);
  } catch (caught) {
    if (!(caught instanceof ValueError)) throw caught;
    report(evaluation, "Invalid arithmetic", `This cannot be computed: ${caught.message}.`, expression);
    return unknownValue(result);
  }
}

/**
 * The result of `&&` or `||` where one side decides it, or may yet. Both sides are always evaluated, so this drops the
 * problems of the side that does not count. An unknown left side hides the right side's problems, since it may turn out
 * to guard it. A null counts as false.
 */
function shortCircuit(decisive: boolean, left: Value, right: Value, found: OperandProblems): Value | undefined {
  const { problems, start, middle } = found;
  const decides = (value: Value): boolean => value.kind !== "unknown" && is(value, true) === decisive;
  const leftUnknown = left.kind === "unknown";
  const rightUnknown = right.kind === "unknown";
  if (leftUnknown && rightUnknown && middle > start) return undefined;
  if (decides(left) || (leftUnknown && !decides(right))) problems.length = middle;
  else if (decides(right) || rightUnknown) problems.splice(start, middle - start);
  else return undefined;
  return decides(left) || decides(right) ? boolValue(decisive) : UNKNOWN_BOOL;
}
