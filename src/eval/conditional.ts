import type { Expression } from "../syntax/tree.js";
import { nullValue, unknownValue } from "../values/construct.js";
import { isLarge } from "../values/large.js";
import { withMarks } from "../values/marks.js";
import { compareNumbers } from "../values/number.js";
import { formatPath, type Path } from "../values/path.js";
import { rangeOf } from "../values/range.js";
import { quoteString } from "../values/text.js";
import { boolType, dynamicType, isCollectionType, memberTypes, type Type, typesEqual } from "../values/type.js";
import { aType } from "../values/type-text.js";
import { unify } from "../values/unify.js";
import { deepMarks, type Refinements, type Value } from "../values/value.js";
import { converted, type Evaluation, type PartEvaluator, type Purpose, report, required } from "./evaluation.js";

const CONDITION: Purpose = { summary: "Invalid condition", subject: "The condition" };
const RESULT: Purpose = { summary: "Inconsistent conditional result types", subject: "The result" };
const UNEVEN =
  "Its elements differ in type, and the other result does not say which type they should have. Convert it with tolist or tomap.";

/** Both branches decide the type and the marks of the result, but only the one that is taken can fail. */
export function evaluateConditional(
  expression: Extract<Expression, { kind: "conditional" }>,
  evaluation: Evaluation,
  evaluatePart: PartEvaluator,
): Value {
  const { problems } = evaluation;

  const given = evaluatePart(expression.condition, evaluation);
  const undecided = given.kind === "unknown";
  const condition = undecided ? given : required(given, boolType, CONDITION, expression.condition, evaluation);

  const choice = condition?.kind === "bool" ? condition.value : undefined;
  const branch = (part: Expression, taken: boolean): Value => {
    const before = problems.length;
    const value = evaluatePart(part, evaluation);
    if (!taken) problems.length = before;
    return value;
  };
  const whenTrue = branch(expression.whenTrue, choice === true);
  const whenFalse = branch(expression.whenFalse, choice === false);
  const type = rememberedResultType(expression, whenTrue, whenFalse);
  if (!type) return report(evaluation, RESULT.summary, () => describeConflict(whenTrue, whenFalse), expression);
  if (!condition) return unknownValue(type);
  const marks = given.marks | whenTrue.marks | whenFalse.marks;
  if (choice === undefined) return withMarks(eitherOf(whenTrue, whenFalse, type), marks);
  const chosen = choice ? expression.whenTrue : expression.whenFalse;
  const [taken, other] = choice ? [whenTrue, whenFalse] : [whenFalse, whenTrue];
  if (isLeftUneven(taken, other.type, type)) return report(evaluation, RESULT.summary, UNEVEN, chosen);
  return withMarks(converted(taken, type, RESULT, chosen, evaluation) ?? unknownValue(type), marks);
}

/**
 * Whether the taken branch is a tuple or object of mixed types that Terraform would refuse. It does so when the other
 * branch is a list or map of undecided element type. cairn must too, since `try` and `can` show the refusal.
 */
function isLeftUneven(taken: Value, other: Type, result: Type): boolean {
  if (taken.kind !== "tuple" && taken.kind !== "object") return false;
  if ((other.kind !== "list" && other.kind !== "map") || !isCollectionType(result)) return false;
  if (result.element.kind !== "dynamic" || unify(memberTypes(taken.type))?.kind === "dynamic") return false;
  const decided = memberTypes(taken.type).filter(({ kind }) => kind !== "dynamic");
  return decided.some((member) => !typesEqual(member, decided[0] as Type));
}

const isBareNull = (value: Value): boolean =>
  value.kind === "null" && value.type.kind === "dynamic" && value.marks === 0;

function resultType(a: Value, b: Value): Type | undefined {
  if (isBareNull(a)) return b.type;
  if (isBareNull(b)) return a.type;
  return a.type.kind === "dynamic" || b.type.kind === "dynamic" ? dynamicType : unify([a.type, b.type]);
}

/** The condition may differ for each instance, while the branches are the same large values. */
const lastTypes = new WeakMap<Expression, readonly [whenTrue: Type, whenFalse: Type, result: Type | undefined]>();

function rememberedResultType(expression: Expression, a: Value, b: Value): Type | undefined {
  if (!(isLarge(a) || isLarge(b)) || a.kind === "null" || b.kind === "null") return resultType(a, b);
  const last = lastTypes.get(expression);
  const type = last && typesEqual(last[0], a.type) && typesEqual(last[1], b.type) ? last[2] : resultType(a, b);
  lastTypes.set(expression, [a.type, b.type, type]);
  return type;
}

type Limit = Refinements["minimum"];

/** `direction` is -1 for the lower of two minimums, and 1 for the higher of two maximums. */
function looser(a: Limit, b: Limit, direction: number): Limit {
  if (!a || !b) return undefined;
  const order = compareNumbers(a.bound, b.bound);
  if (order === 0) return a.inclusive ? a : b;
  return order === direction ? a : b;
}

/** The result of an unknown condition: an unknown, with the refinements that hold for both branches. */
function eitherOf(a: Value, b: Value, type: Type): Value {
  if (a.kind === "null" && b.kind === "null") return nullValue(type);
  const [first, second] = [rangeOf(a), rangeOf(b)];
  const notNull = first.notNull && second.notNull;
  if (!typesEqual(a.type, b.type)) return unknownValue(type, { notNull });
  if (isCollectionType(type)) {
    return unknownValue(type, {
      notNull,
      minimumLength: Math.min(first.minimumLength ?? 0, second.minimumLength ?? 0),
      maximumLength: Math.max(first.maximumLength ?? Infinity, second.maximumLength ?? Infinity),
    });
  }
  return unknownValue(type, {
    notNull,
    minimum: looser(first.minimum, second.minimum, -1),
    maximum: looser(first.maximum, second.maximum, 1),
  });
}

function describeConflict(whenTrue: Value, whenFalse: Value): string {
  // Attribute names can come from sensitive keys.
  const secret = (deepMarks(whenTrue) | deepMarks(whenFalse)) !== 0;
  const reason = secret ? "these do not" : firstConflict(whenTrue.type, whenFalse.type, []);
  return `Both results must convert to one type, but ${reason}.`;
}

function firstConflict(a: Type, b: Type, path: Path): string {
  const place = path.length === 0 ? "" : `at ${formatPath(path)} `;
  if (a.kind === "object" && b.kind === "object") {
    for (const name of new Set([...a.attributes.keys(), ...b.attributes.keys()])) {
      const [left, right] = [a.attributes.get(name), b.attributes.get(name)];
      if (!left || !right)
        return `${place}only the ${left ? "true" : "false"} result has the attribute ${quoteString(name)}`;
      if (!unify([left, right])) return firstConflict(left, right, [...path, { attribute: name }]);
    }
  }
  if (a.kind === "tuple" && b.kind === "tuple") {
    if (a.elements.length !== b.elements.length)
      return `${place}the tuples differ in length, and their elements in type`;
    const key = a.elements.findIndex((element, index) => !unify([element, b.elements[index] as Type]));
    if (key >= 0) return firstConflict(a.elements[key] as Type, b.elements[key] as Type, [...path, { key }]);
  }
  return `${place}the true result is ${aType(a)} and the false result is ${aType(b)}`;
}
