import type { Output, Repetition, Variable } from "../../config/module.js";
import type { GivenValue } from "../../config/variable-sources.js";
import { evaluate } from "../../eval/evaluate.js";
import type { Scope } from "../../eval/scope.js";
import { applyConstraint, type TypeConstraint } from "../../eval/type-constraint.js";
import type { DeclarationOf } from "../../graph/declaration.js";
import { type Diagnostic, DiagnosticError, fail, warning } from "../../syntax/diagnostic.js";
import { placeOf } from "../../syntax/position.js";
import type { Range } from "../../syntax/source.js";
import { unknownValue } from "../../values/construct.js";
import { withMarks } from "../../values/marks.js";
import { describeProblem, ValueError } from "../../values/path.js";
import { deepMarks, EPHEMERAL, SENSITIVE, type Value } from "../../values/value.js";
import type { Walk } from "../walk/walk.js";
import { judge } from "./checks.js";
import { type Expansion, expand, placeholderFor } from "./expansion.js";
import type { ModuleInstance } from "./module-instance.js";
import { noValueFor } from "./variables.js";

const marksOf = ({ sensitive, ephemeral }: Variable | Output): number =>
  (sensitive ? SENSITIVE : 0) | (ephemeral ? EPHEMERAL : 0);

function constrain(
  value: Value,
  constraint: TypeConstraint | undefined,
  what: string,
  isSecret: boolean,
  range: Range,
): Value {
  try {
    return constraint ? applyConstraint(value, constraint) : value;
  } catch (caught) {
    if (!(caught instanceof ValueError)) throw caught;
    const problem = isSecret ? "The reason is not shown, since the value is secret" : describeProblem(caught);
    return fail(`Invalid value for ${what}`, `It does not fit the declared type: ${problem}.`, range);
  }
}

function givenTo(walk: Walk, instance: ModuleInstance, variable: Variable): Omit<GivenValue, "explicit"> | undefined {
  if (!instance.parent) {
    return walk.settings.phase === "validate" ? { value: unknownValue() } : walk.context.variables.get(variable.name);
  }
  const expression = instance.node.call?.arguments.get(variable.name)?.expression;
  return (
    expression && { value: evaluate(expression, walk.scope(instance.parent, instance.repeat)), range: expression.range }
  );
}

function variableValue(walk: Walk, instance: ModuleInstance, variable: Variable): Value {
  const given = givenTo(walk, instance, variable);
  const marks = marksOf(variable);
  // The place of a secret value would show it in the snippet.
  const range = (marks && !instance.parent ? undefined : given?.range) ?? variable.range;
  const what = `var.${variable.name}`;
  if (!given || (given.value.kind === "null" && !variable.nullable)) {
    if (given && !variable.default)
      fail(`Invalid value for ${what}`, "It is null, but the variable has nullable = false.", range);
    if (!variable.default) throw new DiagnosticError([noValueFor(variable)]);
    return withMarks(variable.default, marks);
  }
  if (deepMarks(given.value) & EPHEMERAL && !variable.ephemeral) {
    fail(
      `Invalid value for ${what}`,
      "The value is ephemeral. To accept it, declare the variable with ephemeral = true.",
      range,
    );
  }
  return withMarks(
    constrain(given.value, variable.constraint, what, Boolean(marks || deepMarks(given.value)), range),
    marks,
  );
}

export function evaluateVariable(walk: Walk, instance: ModuleInstance, { variable }: DeclarationOf<"variable">): void {
  const value = variableValue(walk, instance, variable);
  if (variable.deprecated && !instance.parent && walk.settings.phase === "plan" && givenTo(walk, instance, variable)) {
    walk.accept([warning("Deprecated variable", variable.deprecated, variable.range)]);
  }
  // Validation is to hold for every input, as in Terraform.
  const general = (): Value =>
    withMarks(constrain(unknownValue(), variable.constraint, "", false, variable.range), marksOf(variable));
  instance.variables.set(variable.name, walk.settings.phase === "validate" ? general() : value);
}

export function validateVariable(
  walk: Walk,
  instance: ModuleInstance,
  { id, variable }: DeclarationOf<"validation">,
): () => void {
  const name = `var.${variable.name}`;
  const outer = walk.scope(instance);
  const own = walk.settings.phase === "validate" ? variableValue(walk, instance, variable) : undefined;
  const scope: Scope = {
    findFunction: (call) => outer.findFunction(call),
    resolve: (traversal) => {
      const [step] = traversal.steps;
      const isOwn = traversal.root === "var" && step?.kind === "attribute" && step.name === variable.name;
      return own && isOwn ? { value: own, consumed: 1 } : outer.resolve(traversal);
    },
  };
  const verdict = judge(variable.validations, scope, `Invalid value for ${name}`);
  const argument = instance.node.call?.arguments.get(variable.name)?.expression;
  const given = instance.parent || marksOf(variable) ? undefined : walk.context.variables.get(variable.name);
  const range = argument?.range ?? (given?.range?.file.name.includes(".tfvars") ? given.range : variable.range);
  const atValue = (diagnostic: Diagnostic): Diagnostic => {
    const rule = diagnostic.range;
    if (!rule || !verdict.messages.includes(diagnostic.detail ?? "")) return diagnostic;
    return { ...diagnostic, range, detail: `${diagnostic.detail}\n\nThe rule is at ${placeOf(rule)}.` };
  };
  return () => {
    walk.checks.note(id, instance.prefix + name, verdict);
    walk.accept(verdict.diagnostics.map(atValue));
  };
}

/** The output's value, with the marks that it declares. */
export function evaluateOutput(walk: Walk, instance: ModuleInstance, output: Output): Value {
  const found = evaluate(output.expression, walk.scope(instance));
  const marks = deepMarks(found);
  const what = `output "${output.name}"`;
  const value = constrain(found, output.constraint, what, Boolean(marks || output.sensitive), output.expression.range);
  if (marks & EPHEMERAL && !output.ephemeral) {
    const advice = instance.parent
      ? "Declare it with ephemeral = true"
      : "The root module's outputs are stored, so leave that value out";
    fail(`Ephemeral value in ${what}`, `${advice}, or use ephemeralasnull().`, output.expression.range);
  }
  if (marks & SENSITIVE && !output.sensitive && !instance.parent) {
    fail(
      `Sensitive value in ${what}`,
      "If it is meant to be exported, declare it with sensitive = true.",
      output.range,
    );
  }
  return withMarks(walk.settings.phase === "validate" ? unknownValue() : value, marksOf(output));
}

/** A failed assertion only warns. */
export function evaluateCheck(walk: Walk, instance: ModuleInstance, { id, check }: DeclarationOf<"check">): () => void {
  const verdict = judge(check.assertions, walk.scope(instance), `Check "${check.name}" failed`);
  return () => {
    walk.checks.note(id, `${instance.prefix}check.${check.name}`, verdict);
    walk.advise(verdict);
  };
}

/** The keys of a block in one module instance. Validation checks the expression, and then goes on with a placeholder. */
export function expandIn(walk: Walk, instance: ModuleInstance, repetition: Repetition): Expansion {
  const expansion = expand(repetition, walk.scope(instance));
  if (walk.settings.phase === "validate") return placeholderFor(repetition);
  if (expansion.unknown && walk.settings.refusesUnknownKeys) {
    const detail = `It depends on values that only an apply gives. Leave out -defer=false, or apply those first with -target.`;
    fail(`The ${expansion.by} is not known yet`, detail, expansion.unknown.range);
  }
  return expansion;
}
