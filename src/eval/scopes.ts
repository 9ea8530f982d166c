import { fail } from "../syntax/diagnostic.js";
import { didYouMean } from "../syntax/suggest.js";
import type { CallExpression } from "../syntax/tree.js";
import type { Value } from "../values/value.js";
import type { FunctionDefinition, Scope } from "./scope.js";

/** A scope with further names, which hide any of the same name in the outer scope. */
export function withNames(scope: Scope, names: ReadonlyMap<string, Value>): Scope {
  return {
    resolve(traversal) {
      const value = names.get(traversal.root);
      return value ? { value, consumed: 0 } : scope.resolve(traversal);
    },
    findFunction: (call) => scope.findFunction(call),
  };
}

function findAmong(
  functions: ReadonlyMap<string, FunctionDefinition> | undefined,
  call: CallExpression,
): FunctionDefinition {
  if (!functions)
    fail("Function calls not allowed", "This must be a constant value, so it cannot call a function.", call.nameRange);
  return (
    functions.get(call.name) ??
    fail(
      "Call to unknown function",
      `There is no function named "${call.name}".${didYouMean(call.name, functions.keys())}`,
      call.nameRange,
    )
  );
}

/** Refuses every reference, and every call unless it is given functions. */
export function constantScope(functions?: ReadonlyMap<string, FunctionDefinition>): Scope {
  return {
    resolve: ({ root, steps, range }) => {
      const advice = steps.length === 0 ? ` If you mean the text, put it in quotes: "${root}".` : "";
      return fail(
        "References not allowed",
        `This must be a constant value, so it cannot refer to "${root}".${advice}`,
        range,
      );
    },
    findFunction: (call) => findAmong(functions, call),
  };
}
