import type { Output, Repetition, Variable } from "../../config/module.js";
import { isTestFile } from "../../config/tests/names.js";
import { declarationCountOf } from "../../config/tree.js";
import type { GivenValue } from "../../config/variable-sources.js";
import { evaluate } from "../../eval/evaluate.js";
import { failAbout, failWithExtras, valuesReadBy } from "../../eval/involved-values.js";
import type { Scope } from "../../eval/scope.js";
import type { DeclarationOf } from "../../graph/declaration.js";
import { callsIndexedByOwnKey } from "../../graph/keyed-edges.js";
import { memberAt } from "../../providers/shape.js";
import { type Diagnostic, DiagnosticError, diagnosticsOf, warning } from "../../syntax/diagnostic.js";
import { requireRoom } from "../../syntax/refusal.js";
import type { Range } from "../../syntax/source.js";
import { placeOf } from "../../syntax/source.js";
import type { Expression, Traversal } from "../../syntax/tree.js";
import { boolValue, nullValue, unknownValue } from "../../values/construct.js";
import { withMarks } from "../../values/marks.js";
import type { Value } from "../../values/value.js";
import type { Evaluator } from "./evaluator.js";
import { asStored, type Expansion, expand, keyValue, placeholderFor, type Repeat } from "./expansion.js";
import type { ModuleInstance } from "./module-instance.js";
import { anyValueOf, declaredMarks, outputValue, variableValue } from "./value-rules.js";

/** The declarations that are only evaluated, and alike in every walk. */
export type ValueDeclaration = DeclarationOf<"variable" | "validation" | "local" | "output" | "check" | "call">;

export function rangeOf(declaration: ValueDeclaration): Range {
  switch (declaration.kind) {
    case "variable":
    case "validation":
      return declaration.variable.range;
    case "local":
      return declaration.local.range;
    case "output":
      return declaration.output.range;
    case "check":
      return declaration.check.range;
    case "call":
      return declaration.call.range;
  }
}

/** Evaluates a declaration in one instance of its module, and keeps the result there. */
export function evaluateIn(
  evaluator: Evaluator,
  instance: ModuleInstance,
  declaration: ValueDeclaration,
): Promise<void> {
  switch (declaration.kind) {
    case "variable":
      return evaluator.evaluate(() => setVariable(evaluator, instance, declaration.variable));
    case "validation":
      return validateVariable(evaluator, instance, declaration);
    case "local":
      return setLocal(evaluator, instance, declaration);
    case "output":
      return setOutput(evaluator, instance, declaration);
    case "check":
      return runCheck(evaluator, instance, declaration);
    case "call":
      return expandCall(evaluator, instance, declaration);
  }
}

function givenTo(
  evaluator: Evaluator,
  { parent, node, repeat }: ModuleInstance,
  { name }: Variable,
): Pick<GivenValue, "value" | "range"> | undefined {
  if (!parent) return evaluator.policy.isForAnyInput ? { value: unknownValue() } : evaluator.inputs.variables.get(name);
  const expression = node.call?.arguments.get(name)?.expression;
  if (!expression) return undefined;
  const scope = evaluator.scope(parent, repeat);
  const value = evaluate(expression, evaluator.policy.isApplying ? withOwnKey(scope, expression, repeat) : scope);
  return { value, range: expression.range };
}

/** An apply takes `module.network[each.key]` in an argument as if its key were a constant, and waits for that instance alone. */
function withOwnKey(outer: Scope, argument: Expression, { by, key }: Repeat): Scope {
  const calls = by && callsIndexedByOwnKey(argument);
  if (!calls?.size || !by) return outer;
  const keyed = (call: Traversal): Traversal => ({
    ...call,
    steps: [...call.steps, { kind: "index", key: keyValue(by, key), range: call.range }],
  });
  return {
    resolve: (traversal) => outer.resolve(calls.has(traversal) ? keyed(traversal) : traversal),
    findFunction: (call) => outer.findFunction(call),
    assumed: outer.assumed,
    keptWork: outer.keptWork,
    // Each instance waits for other things, and so may find other files.
    fileView: {},
  };
}

/** A switch is as it was when the stored objects were made. */
function switched({ policy }: Evaluator, { prefix }: ModuleInstance, name: string, value: Value): Value {
  const former = policy.former?.switches.get(prefix + name);
  return former === undefined ? value : withMarks(boolValue(former), value.marks);
}

function setVariable(evaluator: Evaluator, instance: ModuleInstance, variable: Variable): void {
  const { policy, diagnostics } = evaluator;
  const isRoot = !instance.parent;
  const given = givenTo(evaluator, instance, variable);
  const value = variableValue(variable, given, isRoot);
  if (variable.deprecated && isRoot && given && policy.warnsOfDeprecation)
    diagnostics.accept([warning("Deprecated variable", variable.deprecated, variable.range)]);
  instance.variables.set(
    variable.name,
    policy.isForAnyInput ? anyValueOf(variable) : switched(evaluator, instance, `var.${variable.name}`, value),
  );
}

/** Even where variables are taken as unknown, a variable's own rules see the constant that its call passes. */
function scopeOfRules(evaluator: Evaluator, instance: ModuleInstance, variable: Variable): Scope {
  const outer = evaluator.scope(instance);
  if (!evaluator.policy.isForAnyInput) return outer;
  const value = variableValue(variable, givenTo(evaluator, instance, variable), !instance.parent);
  return {
    findFunction: (call) => outer.findFunction(call),
    resolve: (traversal) => {
      const [step] = traversal.steps;
      const isOwn = traversal.root === "var" && step?.kind === "attribute" && step.name === variable.name;
      return isOwn ? { value, consumed: 1 } : outer.resolve(traversal);
    },
  };
}

async function validateVariable(
  evaluator: Evaluator,
  instance: ModuleInstance,
  { id, variable }: DeclarationOf<"validation">,
): Promise<void> {
  const name = `var.${variable.name}`;
  const verdict = await evaluator.judge(
    variable.validations,
    () => scopeOfRules(evaluator, instance, variable),
    `Invalid value for ${name}`,
    instance.prefix + name,
  );
  const argument = instance.node.call?.arguments.get(variable.name)?.expression;
  const given = instance.parent ? undefined : evaluator.inputs.variables.get(variable.name)?.range;
  const isShown =
    given && (isTestFile(given.file) || (given.file.name.includes(".tfvars") && !declaredMarks(variable)));
  const range = argument?.range ?? (isShown ? given : variable.range);
  const atValue = (diagnostic: Diagnostic): Diagnostic => {
    const rule = diagnostic.range;
    if (!rule || !verdict.messages.includes(diagnostic.detail ?? "")) return diagnostic;
    return { ...diagnostic, range, detail: `${diagnostic.detail}\n\nThe rule is at ${placeOf(rule)}.` };
  };
  evaluator.checks.note(id, instance.prefix + name, verdict);
  evaluator.diagnostics.accept(verdict.diagnostics.map(atValue));
}

async function setLocal(
  evaluator: Evaluator,
  instance: ModuleInstance,
  { local }: DeclarationOf<"local">,
): Promise<void> {
  const value = await evaluator.evaluate(() => evaluate(local.expression, evaluator.scope(instance)));
  instance.locals.set(local.name, switched(evaluator, instance, `local.${local.name}`, value));
}

function evaluateOutput(evaluator: Evaluator, instance: ModuleInstance, output: Output): Value {
  const scope = evaluator.scope(instance);
  const found = evaluate(output.expression, scope);
  try {
    const value = outputValue(output, found, !instance.parent);
    return evaluator.policy.isForAnyInput ? withMarks(unknownValue(), declaredMarks(output)) : value;
  } catch (caught) {
    const values = valuesReadBy(output.expression, scope);
    throw new DiagnosticError(diagnosticsOf(caught).map((diagnostic) => ({ ...diagnostic, values })));
  }
}

async function setOutput(
  evaluator: Evaluator,
  instance: ModuleInstance,
  { id, output }: DeclarationOf<"output">,
): Promise<void> {
  const address = `${instance.prefix}output.${output.name}`;
  const scope = evaluator.scope(instance);
  await evaluator.checkConditions(id, address, output.preconditions, scope, "Output precondition failed");
  const value = await evaluator.functions.evaluateOutput(address, () =>
    evaluator.withSecondTry(() => evaluateOutput(evaluator, instance, output)),
  );
  instance.setOutput(output.name, value);
}

/** A failed assertion only warns. */
async function runCheck(
  evaluator: Evaluator,
  instance: ModuleInstance,
  { id, check }: DeclarationOf<"check">,
): Promise<void> {
  const address = `${instance.prefix}check.${check.name}`;
  const verdict = await evaluator.judge(
    check.assertions,
    () => evaluator.scope(instance),
    `Check "${check.name}" failed`,
    address,
  );
  evaluator.checks.note(id, address, verdict);
  evaluator.diagnostics.advise(verdict);
}

/** About what each declaration takes for each instance of its module, at a stroke. */
const BYTES_OF_A_COPY = 600;

async function expandCall(
  evaluator: Evaluator,
  instance: ModuleInstance,
  { call, child }: DeclarationOf<"call">,
): Promise<void> {
  const declared = await expandIn(evaluator, instance, call);
  const stored = evaluator.policy.former?.moduleKeys.get(`${instance.prefix}module.${call.name}`);
  const expansion = stored ? asStored(call, declared, stored) : declared;
  // A repeated call further in may have no instances, and asks for its own room.
  const copies = expansion.repeats.length * declarationCountOf(child, (it) => !it.call?.count && !it.call?.forEach);
  requireRoom(BYTES_OF_A_COPY * copies, call.range);
  const instances = evaluator.instancesOf(child);
  // Validation covers an overridden module too.
  const mocks = evaluator.policy.isForAnyInput ? undefined : evaluator.inputs.mocks;
  for (const added of instance.addCall(child, expansion)) {
    const outputs = mocks?.outputsOf(added.address);
    if (outputs) override(added, outputs);
    else instances.push(added);
  }
}

/** An output that the test leaves out is null, and none is held to its declared type. */
function override(instance: ModuleInstance, given: Value): void {
  instance.isOverridden = true;
  for (const [name, output] of instance.node.module.outputs)
    instance.setOutput(name, withMarks(memberAt(given, name) ?? nullValue(), given.marks | declaredMarks(output)));
}

/** The keys of a block in one module instance. Validation checks the expression, and then goes on with a placeholder. */
export async function expandIn(
  evaluator: Evaluator,
  instance: ModuleInstance,
  block: Repetition & { readonly range: Range },
): Promise<Expansion> {
  const expansion = await evaluator.evaluate(() => keysIn(evaluator, instance, block));
  evaluator.policy.allowance?.take(expansion.repeats.length, (block.count ?? block.forEach ?? block).range);
  return expansion;
}

function keysIn(evaluator: Evaluator, instance: ModuleInstance, repetition: Repetition): Expansion {
  const expansion = expand(repetition, evaluator.scope(instance));
  if (evaluator.policy.isForAnyInput) return placeholderFor(repetition);
  if (expansion.unknown && evaluator.policy.refusesUnknownKeys) {
    const advice = evaluator.inputs.configuration.snapshot.test
      ? "Give them in an override with override_during = plan, apply them in an earlier run, or pass -allow-deferral."
      : "Leave out -defer=false, or apply those first with -target.";
    const detail = `It depends on values that only an apply gives. ${advice}`;
    const refuse = expansion.by === "count" ? failWithExtras : failAbout;
    refuse(expansion.unknown, evaluator.scope(instance), `The ${expansion.by} is not known yet`, detail, "unknown");
  }
  return expansion;
}
