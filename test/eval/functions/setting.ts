import { evaluate } from "../../../src/eval/evaluate.js";
import { builtInFunctions } from "../../../src/eval/functions/library.js";
import type { FunctionHost } from "../../../src/eval/functions/signature.js";
import { constantScope, withNames } from "../../../src/eval/scope.js";
import { parseExpression } from "../../../src/syntax/parse.js";
import { fromNative, toNative } from "../../../src/values/native.js";
import type { Value } from "../../../src/values/value.js";

export const host: FunctionHost = { directory: "/work", home: "/home/user", now: () => 86_400_999, pure: false };

export function valueOfCall(text: string, names: Record<string, Value> = {}, changes: Partial<FunctionHost> = {}) {
  const scope = withNames(constantScope(builtInFunctions({ ...host, ...changes })), new Map(Object.entries(names)));
  return evaluate(parseExpression({ name: "test.tf", text }), scope);
}

/** Takes and gives plain JavaScript data. */
export function call(text: string, names: Record<string, unknown> = {}, changes: Partial<FunctionHost> = {}) {
  const values = Object.entries(names).map(([name, data]) => [name, fromNative(data)]);
  return toNative(valueOfCall(text, Object.fromEntries(values), changes));
}
