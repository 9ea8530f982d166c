import { diagnosticsOf } from "../syntax/diagnostic.js";
import type { CallExpression, Expression, Traversal } from "../syntax/tree.js";

/** The second argument of these is a type, whose keywords only look like references and calls. */
const TAKES_TYPE: ReadonlySet<string> = new Set(["convert", "core::convert"]);

/** The expressions that lie directly in this one. */
export function partsOf(expression: Expression): readonly Expression[] {
  switch (expression.kind) {
    case "literal":
    case "traversal":
    case "splatItem":
      return [];
    case "relative":
      return [expression.source];
    case "index":
      return [expression.collection, expression.key];
    case "splat":
      return [expression.source, expression.each];
    case "parentheses":
    case "templateWrap":
      return [expression.inner];
    case "unary":
      return [expression.operand];
    case "binary":
      return [expression.left, expression.right];
    case "conditional":
      return [expression.condition, expression.whenTrue, expression.whenFalse];
    case "tuple":
      return expression.items;
    case "object":
      return expression.items.flatMap(({ key, value }) => [key, value]);
    case "for":
      return [expression.collection, expression.key, expression.value, expression.condition].filter(
        (part) => part !== undefined,
      );
    case "call":
      return TAKES_TYPE.has(expression.name) ? expression.arguments.slice(0, 1) : expression.arguments;
    case "template":
      return expression.parts;
    case "templateJoin":
      return [expression.tuple];
    case "jsonString":
      return templateOf(() => expression.template());
  }
}

/** Text that is no template refers to nothing. Evaluating it reports the mistake. */
function templateOf(parse: () => Expression): readonly Expression[] {
  try {
    return [parse()];
  } catch (caught) {
    diagnosticsOf(caught);
    return [];
  }
}

/**
 * Visits each part of an expression in source order, with the names that `for` expressions bind around it. It keeps its
 * own stack, since a chain of operators can be too long for recursion.
 */
export function visitParts(root: Expression, visit: (expression: Expression, bound: readonly string[]) => void): void {
  const pending: (readonly [Expression, readonly string[]])[] = [[root, []]];
  for (let next = pending.pop(); next; next = pending.pop()) {
    const [expression, bound] = next;
    visit(expression, bound);
    const loop = expression.kind === "for" ? expression : undefined;
    const inner = loop ? [...bound, loop.valueName, loop.keyName ?? loop.valueName] : bound;
    for (const part of partsOf(expression).toReversed())
      pending.push([part, part === loop?.collection ? bound : inner]);
  }
}

/** The references that the scope must resolve. */
export function traversalsIn(expression: Expression): Traversal[] {
  const traversals: Traversal[] = [];
  visitParts(expression, (part, bound) => {
    if (part.kind === "traversal" && !bound.includes(part.root)) traversals.push(part);
  });
  return traversals;
}

export function callsIn(expression: Expression): CallExpression[] {
  const calls: CallExpression[] = [];
  visitParts(expression, (part) => {
    if (part.kind === "call") calls.push(part);
  });
  return calls;
}
