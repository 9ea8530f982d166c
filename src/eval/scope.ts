import { fail } from "../syntax/diagnostic.js";
import { didYouMean } from "../syntax/suggest.js";
import type { CallExpression, Expression, Traversal } from "../syntax/tree.js";
import type { Type } from "../values/type.js";
import type { Refinements, Value } from "../values/value.js";
import type { KeptWork } from "./kept-work.js";

/** All that an expression can see. Its methods throw a DiagnosticError for a name that means nothing. */
export interface Scope {
  /** The value of the traversal's root and its first `consumed` steps. The evaluator takes the other steps. */
  resolve(traversal: Traversal): { readonly value: Value; readonly consumed: number };
  findFunction(call: CallExpression): FunctionDefinition;
  /** What a condition counts as, whatever its value is now. */
  readonly assumed?: (condition: Expression) => boolean | undefined;
  /** Without it, every part of an expression is evaluated each time. */
  readonly keptWork?: KeptWork;
  /** Scopes with the same one wait for the same things, so what one has read from a file holds for the others. */
  readonly fileView?: object;
}

export interface Parameter {
  readonly name: string;
  /** The argument is converted to this. */
  readonly type: Type;
  readonly allowNull?: boolean;
  /** Otherwise an unknown argument makes the result unknown, with no call. Unknown members always get through. */
  readonly allowUnknown?: boolean;
  /** Otherwise an argument of undecided type makes the result unknown and of undecided type, with no call. */
  readonly allowDynamic?: boolean;
  /** Otherwise the argument's marks, however deep, are taken off and put on the result. */
  readonly allowMarked?: boolean;
}

/** A function of values. It throws a ValueError, or an ArgumentError to blame one argument. */
export interface ValueFunction {
  readonly parameters: readonly Parameter[];
  readonly variadic?: Parameter;
  /** A function here also sees unknown arguments. */
  readonly returns: Type | ((values: readonly Value[]) => Type);
  /** What holds of the result even when it is unknown. */
  readonly refinements?: Refinements;
  /** Gives another result on each call. */
  readonly impure?: boolean;
  readonly readsFiles?: boolean;
  call(values: readonly Value[], returnType: Type, scope: Scope): Value;
}

/** A function as tools are told of it. */
export interface Signature {
  readonly parameters: readonly Parameter[];
  readonly variadic?: Parameter;
  readonly returns: Type;
}

/** A function such as `try`, which needs its arguments unevaluated. It throws a DiagnosticError. */
export interface ExpressionFunction {
  /** A stand-in for another function has none. */
  readonly signature?: Signature;
  evaluateCall(call: CallExpression, scope: Scope): Value;
}

export type FunctionDefinition = ValueFunction | ExpressionFunction;

export class ArgumentError extends Error {
  constructor(
    readonly index: number,
    message: string,
  ) {
    super(message);
  }
}

/** A scope with further names, which hide any of the same name in the outer scope. */
export function withNames(scope: Scope, names: ReadonlyMap<string, Value>): Scope {
  return {
    resolve(traversal) {
      const value = names.get(traversal.root);
      return value ? { value, consumed: 0 } : scope.resolve(traversal);
    },
    findFunction: (call) => scope.findFunction(call),
    assumed: scope.assumed,
    keptWork: scope.keptWork,
    fileView: scope.fileView,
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
