import type { Declaration } from "../../graph/declaration.js";
import type { CheckResult } from "../../state/state.js";
import { CheckBook, hasConditions } from "./checks.js";
import type { Evaluator } from "./evaluator.js";
import type { ModuleInstance } from "./module-instance.js";

/** What a declaration checks in a module instance, if it is listed there even where a failure kept it from running. */
function expectedIn({ prefix, variables }: ModuleInstance, declaration: Declaration): string | undefined {
  if (declaration.kind === "check") return `${prefix}check.${declaration.check.name}`;
  const name = declaration.kind === "validation" ? declaration.variable.name : undefined;
  return name !== undefined && variables.has(name) ? `${prefix}var.${name}` : undefined;
}

function withUnreached(evaluator: Evaluator): CheckBook {
  const { checks, inputs, policy } = evaluator;
  for (const declaration of inputs.declarations.values()) {
    // A run that leaves things out may not have been about to run a check block.
    if (!hasConditions(declaration) || (declaration.kind === "check" && policy.hidesMissingInstances)) continue;
    for (const instance of evaluator.instancesOf(declaration.module)) {
      const object = expectedIn(instance, declaration);
      if (object) checks.expect(declaration.id, object);
    }
  }
  return checks;
}

/** A destroy's results are unknown, but for the variables that its plan has validated. It lists the outputs that it removes. */
function ofDestroy({ checks, inputs: { declarations }, policy }: Evaluator): CheckResult[] {
  const unchecked = new CheckBook();
  for (const { id, kind, module } of declarations.values())
    if (kind === "output" && !module.parent && !policy.hidesMissingInstances) unchecked.expect(id, id);
  const validated = policy.isApplying ? [] : checks.results(declarations).filter(({ kind }) => kind === "var");
  const validatedAt = new Map(validated.map((result) => [result.address, result]));
  return unchecked.results(declarations).map((result) => validatedAt.get(result.address) ?? result);
}

/** The results of a walk's conditions, as Terraform's plan and state list them. */
export const checkResultsOf = (evaluator: Evaluator): CheckResult[] =>
  evaluator.policy.conditions === "skipped"
    ? ofDestroy(evaluator)
    : withUnreached(evaluator).results(evaluator.inputs.declarations);
