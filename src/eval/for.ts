import type { CallExpression, Expression, ForExpression, Traversal } from "../syntax/tree.js";
import { objectValue, stringValue, tupleValue } from "../values/construct.js";
import { withMarks } from "../values/marks.js";
import { limitPassed } from "../values/meter.js";
import { countValue } from "../values/precision.js";
import { quoteString } from "../values/text.js";
import { boolType, isPrimitiveType, stringType, type Type } from "../values/type.js";
import { aType } from "../values/type-text.js";
import { type ContainerValue, isContainer, type Marks, membersOf, sizeOf, type Value } from "../values/value.js";
import {
  type Evaluation,
  type Iteration,
  type PartEvaluator,
  type Problem,
  type Purpose,
  report,
  required,
  UNDECIDED,
} from "./evaluation.js";
import { LoopBudget } from "./loop-budget.js";
import type { FunctionDefinition, Scope } from "./scope.js";

const CONDITION: Purpose = { summary: "Invalid 'for' condition", subject: "The condition" };
const KEY: Purpose = { summary: "Invalid object key", subject: "The key" };

/** A loop stops after this many problems, since going on would show nothing new. */
const ENOUGH_PROBLEMS = 10_000;

export function evaluateFor(expression: ForExpression, evaluation: Evaluation, evaluatePart: PartEvaluator): Value {
  const { problems } = evaluation;
  const collection = evaluatePart(expression.collection, evaluation);
  if (collection.kind === "null" || isPrimitiveType(collection.type)) {
    const found = collection.kind === "null" ? "null" : aType(collection.type);
    const detail = `A for expression goes through a list, set, tuple, map or object, but this value is ${found}.`;
    return report(evaluation, "Invalid 'for' collection", detail, expression.collection);
  }
  if (collection.type.kind === "dynamic") return UNDECIDED;
  let { marks } = collection;
  const start = problems.length;
  if (expression.condition) {
    // A condition that no element could make valid is a mistake even when there are no elements.
    const condition = evaluatePart(expression.condition, forElement(expression, evaluation, UNDECIDED, UNDECIDED));
    required(condition, boolType, CONDITION, expression.condition, evaluation);
    if (problems.length > start) return UNDECIDED;
    marks |= condition.marks;
  }
  if (!isContainer(collection)) return withMarks(UNDECIDED, marks);
  const budget = new LoopBudget(sizeOf(collection));
  try {
    return withMarks(collect(expression, collection, budget, evaluation, evaluatePart), collection.marks);
  } finally {
    budget.end();
  }
}

function noteIteration(problems: readonly Problem[], start: number, iteration: Iteration): void {
  for (let index = start; index < problems.length; index++) {
    const problem = problems[index] as Problem;
    problem.iterations = problem.iterations ? [...problem.iterations, iteration] : [iteration];
  }
}

class ElementScope implements Scope {
  readonly assumed: Scope["assumed"];
  readonly keptWork: Scope["keptWork"];
  readonly fileView: Scope["fileView"];

  constructor(
    private readonly loop: ForExpression,
    private readonly outer: Scope,
    private readonly key: Value,
    private readonly value: Value,
  ) {
    this.assumed = outer.assumed;
    this.keptWork = outer.keptWork;
    this.fileView = outer.fileView;
  }

  resolve(traversal: Traversal): ReturnType<Scope["resolve"]> {
    if (traversal.root === this.loop.valueName) return { value: this.value, consumed: 0 };
    return traversal.root === this.loop.keyName ? { value: this.key, consumed: 0 } : this.outer.resolve(traversal);
  }

  findFunction(call: CallExpression): FunctionDefinition {
    return this.outer.findFunction(call);
  }
}

const forElement = (loop: ForExpression, { scope, problems }: Evaluation, key: Value, value: Value): Evaluation => ({
  scope: new ElementScope(loop, scope, key, value),
  problems,
});

function collect(
  expression: ForExpression,
  collection: ContainerValue,
  budget: LoopBudget,
  outer: Evaluation,
  evaluatePart: PartEvaluator,
): Value {
  const items: Value[] = [];
  const groups = new Map<string, Value[]>();
  const { problems } = outer;
  const start = problems.length;
  let known = true;
  let marks: Marks = 0;
  /** Evaluates a condition or a key. If it is marked or unknown, so is the whole result. */
  const shaping = (part: Expression, evaluation: Evaluation, type: Type, purpose: Purpose): Value => {
    const given = evaluatePart(part, evaluation);
    const value = given.kind === "unknown" ? given : (required(given, type, purpose, part, evaluation) ?? UNDECIDED);
    marks |= value.marks;
    if (value.kind === "unknown") known = false;
    return value;
  };
  const take = (evaluation: Evaluation): void => {
    const included = expression.condition && shaping(expression.condition, evaluation, boolType, CONDITION);
    if (included && (included.kind !== "bool" || !included.value)) return;
    if (!expression.key) {
      const item = evaluatePart(expression.value, evaluation);
      budget.hold(item);
      items.push(item);
      return;
    }
    const key = shaping(expression.key, evaluation, stringType, KEY);
    if (key.kind !== "string") return;
    const value = evaluatePart(expression.value, evaluation);
    budget.hold(value);
    const group = groups.get(key.value);
    if (!group) groups.set(key.value, [value]);
    else if (expression.grouped) group.push(value);
    else {
      const which = marks === 0 ? `the key ${quoteString(key.value)}` : "the same key";
      const detail = `Two elements give ${which}. To group the values of each key, put "..." after the value.`;
      report(evaluation, "Duplicate object key", detail, expression.key);
    }
  };
  const names = "entries" in collection ? collection.entries.keys() : undefined;
  let position = 0;
  for (const value of membersOf(collection)) {
    const before = problems.length;
    if (before - start > ENOUGH_PROBLEMS || limitPassed()) return UNDECIDED;
    const name = names?.next().value;
    const key = name !== undefined ? stringValue(name) : collection.kind === "set" ? value : countValue(position++);
    budget.beginTurn();
    take(forElement(expression, outer, key, value));
    if (problems.length > before) noteIteration(problems, before, { loop: expression, collection, key, value });
  }
  if (!known) return withMarks(UNDECIDED, marks);
  if (!expression.key) return withMarks(tupleValue(items), marks);
  const member = (group: Value[]): Value => (expression.grouped ? tupleValue(group) : (group[0] as Value));
  return withMarks(objectValue(Array.from(groups, ([key, group]) => [key, member(group)])), marks);
}
