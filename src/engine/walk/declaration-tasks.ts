import type { Output } from "../../config/module.js";
import { evaluate } from "../../eval/evaluate.js";
import type { Declaration, DeclarationOf, ResourceDeclaration } from "../../graph/declaration.js";
import type { Effect } from "../../state/state.js";
import { DiagnosticError } from "../../syntax/diagnostic.js";
import type { Range } from "../../syntax/source.js";
import type { Value } from "../../values/value.js";
import type { ModuleInstance } from "../modules/module-instance.js";
import {
  evaluateCheck,
  evaluateOutput,
  evaluateVariable,
  expandIn,
  validateVariable,
} from "../modules/named-values.js";
import type { Task } from "../scheduling/scheduler.js";
import type { Walk } from "./walk.js";

/** What differs between the kinds of walk. */
export interface Roles {
  resource(declaration: ResourceDeclaration): readonly Task[];
  provider(declaration: DeclarationOf<"provider">): readonly Task[];
  /** Gets each root output's value, and answers with what that does to the state. */
  rootOutput?(output: Output, value: Value): readonly Effect[];
  /** Whether the declaration waits for a later round. */
  isDeferred?(declaration: Declaration): boolean;
}

/** The tasks of these declarations. Named values and module calls are evaluated alike in every walk. */
export function declarationTasks(walk: Walk, declarations: Iterable<Declaration>, roles: Roles): Task[] {
  return [...declarations].flatMap((declaration) => {
    if (declaration.kind === "resource") return roles.resource(declaration);
    if (declaration.kind === "provider") return roles.provider(declaration);
    return declaration.kind === "contents" ? [] : [valueTask(walk, declaration, roles)];
  });
}

type ValueDeclaration = Exclude<Declaration, { kind: "resource" | "provider" | "contents" }>;

function rangeOf(declaration: ValueDeclaration): Range {
  switch (declaration.kind) {
    case "local":
      return declaration.local.range;
    case "output":
      return declaration.output.range;
    case "check":
      return declaration.check.range;
    case "call":
      return declaration.call.range;
    default:
      return declaration.variable.range;
  }
}

function valueTask(walk: Walk, declaration: ValueDeclaration, roles: Roles): Task {
  let current = walk.root;
  const subject = {
    node: declaration.id,
    chart: "value",
    range: rangeOf(declaration),
    module: () => current.address,
  } as const;
  return walk.task(subject, async (actor) => {
    const effects: Effect[] = [];
    walk.checks.open(declaration.id);
    for (current of walk.instancesOf(declaration.module)) {
      try {
        await evaluateIn(walk, current, declaration, (output, value) =>
          effects.push(...(roles.rootOutput?.(output, value) ?? [])),
        );
      } catch (caught) {
        // One instance's mistake must not hide the others from someone who is looking around.
        if (walk.settings.phase !== "inspect" || !(caught instanceof DiagnosticError)) throw caught;
      }
    }
    const event = walk.settings.phase === "apply" ? "APPLIED" : "PLANNED";
    actor.send(roles.isDeferred?.(declaration) ? "DEFER" : event, { effects });
    return true;
  });
}

async function evaluateIn(
  walk: Walk,
  instance: ModuleInstance,
  declaration: ValueDeclaration,
  onRootOutput: (output: Output, value: Value) => void,
): Promise<void> {
  const { functions } = walk;
  switch (declaration.kind) {
    case "variable":
      return functions.evaluate(() => evaluateVariable(walk, instance, declaration));
    case "validation":
      return (await functions.evaluate(() => validateVariable(walk, instance, declaration)))();
    case "check":
      return (await functions.evaluate(() => evaluateCheck(walk, instance, declaration)))();
    case "local": {
      const { name, expression } = declaration.local;
      instance.locals.set(name, await functions.evaluate(() => evaluate(expression, walk.scope(instance))));
      return;
    }
    case "call": {
      const expansion = await functions.evaluate(() => expandIn(walk, instance, declaration.call));
      const instances = walk.instancesOf(declaration.child);
      for (const child of instance.addCall(declaration.child, expansion)) instances.push(child);
      return;
    }
    case "output": {
      const { id, output } = declaration;
      const address = `${instance.prefix}output.${output.name}`;
      await walk.require(id, address, output.preconditions, walk.scope(instance), "Output precondition failed");
      const value = await functions.evaluateOutput(address, () => evaluateOutput(walk, instance, output));
      instance.setOutput(output.name, value);
      if (!instance.parent) onRootOutput(output, value);
    }
  }
}
