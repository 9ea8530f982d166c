import { evaluate, evaluateAs } from "../eval/evaluate.js";
import type { FunctionDefinition, Scope } from "../eval/scope.js";
import { constantScope } from "../eval/scope.js";
import { fail } from "../syntax/diagnostic.js";
import { refusePast } from "../syntax/refusal.js";
import type { Range } from "../syntax/source.js";
import { didYouMean } from "../syntax/suggest.js";
import type { Expression } from "../syntax/tree.js";
import { stringValue, unknownValue } from "../values/construct.js";
import { LIMITS } from "../values/limits.js";
import { stringType } from "../values/type.js";
import type { Value } from "../values/value.js";
import { checkVersionConstraint } from "./blocks/provider.js";
import { fitToVariable } from "./blocks/variable.js";
import type { ModuleCall, ModuleNode } from "./module.js";
import { parseModuleSource } from "./module-source.js";
import { parseReference, type Reference } from "./reference.js";
import { rootOf } from "./tree.js";

/** What a module's `source` and `version` may use. The functions are called only if an expression needs them. */
export interface EarlyInputs {
  readonly directory: string;
  rootValues(root: ModuleNode): ReadonlyMap<string, Value>;
  functions(): ReadonlyMap<string, FunctionDefinition>;
}

/** Works out a call's source and version from constants, const variables and locals. Throws a DiagnosticError. */
export function resolveCall(parent: ModuleNode, call: ModuleCall, inputs: EarlyInputs): ModuleCall {
  const scope = earlyScope(parent, inputs);
  const source = earlyString(call.sourceExpression, "source", scope);
  if (source === undefined) fail("Invalid module source", "The source cannot be null.", call.sourceRange);
  const { kind } = parseModuleSource(source, call.sourceRange);
  const { versionExpression } = call;
  const version = versionExpression && earlyString(versionExpression, "version", scope);
  if (versionExpression && version !== undefined) {
    checkVersionConstraint(version, versionExpression);
    if (kind !== "registry") {
      const detail = "Only a module from a registry has a version. Remove it; for git, add ?ref= to the source.";
      fail("Version on a module that is not from a registry", detail, call.sourceRange);
    }
  }
  return { ...call, source, version };
}

function earlyString(expression: Expression, name: string, scope: Scope): string | undefined {
  const value = evaluateAs(expression, scope, stringType, `the module's ${name}`);
  if (value.kind === "null") return undefined;
  if (value.kind === "string" && value.marks === 0) return value.value;
  return fail(
    `Invalid module ${name}`,
    `The ${name} is needed before anything runs. It can use only variables that have const = true, and locals made from them.`,
    expression.range,
  );
}

/** A scope in which all that is not constant is unknown. */
function earlyScope(node: ModuleNode, inputs: EarlyInputs): Scope {
  const locals = new Map<string, Value>();
  const underway = new Set<string>();

  function localValue(name: string, range: Range): Value {
    const known = locals.get(name);
    if (known) return known;
    const { expression } = declared(node.module.locals, "local", name, range);
    if (underway.has(name)) fail("Invalid module source", `local.${name} depends on itself.`, range);
    if (underway.size >= LIMITS.sourceLocals) refusePast("sourceLocals", range);
    underway.add(name);
    try {
      const value = evaluate(expression, scope);
      locals.set(name, value);
      return value;
    } finally {
      underway.delete(name);
    }
  }

  function valueOfReference(reference: Reference): Value {
    if (reference.kind === "local") return localValue(reference.name, reference.range);
    if (reference.kind === "variable") return variableValue(node, reference.name, reference.range, inputs);
    if (reference.kind !== "path") return unknownValue();
    const paths = new Map([
      ["module", node.module.directory],
      ["root", rootOf(node).module.directory],
      ["cwd", inputs.directory],
    ]);
    return stringValue(declared(paths, "path", reference.name, reference.range));
  }

  const scope: Scope = {
    resolve(traversal) {
      const reference = parseReference(traversal);
      return { value: valueOfReference(reference), consumed: reference.consumed };
    },
    findFunction: (call) => constantScope(inputs.functions()).findFunction(call),
  };
  return scope;
}

function declared<Item>(items: ReadonlyMap<string, Item>, root: string, name: string, range: Range): Item {
  const detail = `There is no ${root}.${name} in this module.`;
  return items.get(name) ?? fail("Undeclared reference", detail + didYouMean(name, items.keys()), range);
}

function variableValue(node: ModuleNode, name: string, range: Range, inputs: EarlyInputs): Value {
  const variable = declared(node.module.variables, "var", name, range);
  if (!variable.constant) return unknownValue();
  const argument = node.call?.arguments.get(name)?.expression;
  const given = node.parent
    ? argument && evaluate(argument, earlyScope(node.parent, inputs))
    : inputs.rootValues(node).get(name);
  const value = given?.kind === "null" && !variable.nullable ? variable.default : (given ?? variable.default);
  if (value) return fitToVariable(value, variable, argument?.range ?? variable.range);
  const detail = `A module's source or version needs var.${name}. Set it with -var, -var-file or TF_VAR_${name}.`;
  return fail("No value for required variable", detail, variable.range);
}
