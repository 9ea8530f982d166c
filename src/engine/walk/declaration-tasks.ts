import type { Output } from "../../config/module.js";
import type { Declaration, DeclarationOf, ResourceDeclaration } from "../../graph/declaration.js";
import type { OutputChange } from "../../plan/plan.js";
import type { Effect } from "../../state/state.js";
import { DiagnosticError } from "../../syntax/diagnostic.js";
import type { Value } from "../../values/value.js";
import { evaluateIn, rangeOf, type ValueDeclaration } from "../modules/named-values.js";
import { SUCCEEDED, type Task } from "../scheduling/task.js";
import { recordable } from "./actors.js";
import { divisible, instancesIn, type Share } from "./shares.js";
import type { Walk } from "./walk.js";

/** What each kind of walk does in its own way about a declaration. */
export interface DeclarationWork {
  resource(declaration: ResourceDeclaration): readonly Task[];
  /** Without it the walk does nothing about an action's block. */
  action?(declaration: ResourceDeclaration): readonly Task[];
  provider(declaration: DeclarationOf<"provider">): readonly Task[];
  /** Gets each root output's value, and answers with what that does to the state, or is planned to. */
  rootOutput?(output: Output, value: Value): { readonly effects?: readonly Effect[]; readonly planned?: OutputChange };
  /** Whether the declaration waits for a later round. */
  isDeferred?(declaration: Declaration): boolean;
}

/** The tasks of these declarations. Named values and module calls are evaluated alike in every walk. */
export function declarationTasks(walk: Walk, declarations: Iterable<Declaration>, work: DeclarationWork): Task[] {
  return [...declarations].flatMap((declaration) => {
    if (declaration.kind === "resource")
      return declaration.resource.mode === "action" ? (work.action?.(declaration) ?? []) : work.resource(declaration);
    if (declaration.kind === "provider") return work.provider(declaration);
    return declaration.kind === "contents" ? [] : [divisible((share) => valueTask(walk, declaration, work, share))];
  });
}

function valueTask(
  { context, evaluator, policy, runner }: Walk,
  declaration: ValueDeclaration,
  work: DeclarationWork,
  share: Share,
): Task {
  let current = evaluator.root;
  const node = {
    node: declaration.id,
    range: rangeOf(declaration),
    chart: "value",
    module: () => current.address,
    share,
  } as const;
  return runner.task(node, async (actor) => {
    if (share.isLast) evaluator.checks.noteReached(declaration.id);
    for (current of instancesIn(share, evaluator, declaration.module)) {
      try {
        await evaluateIn(evaluator, current, declaration);
      } catch (caught) {
        // Today's arguments need not fit a module instance that only the state still has.
        const staysUnknown = policy.errorStops === "instance" || current.isFormer;
        if (!staysUnknown || !(caught instanceof DiagnosticError)) throw caught;
      }
      if (policy.recordedAs && context.options.pausesAtValue?.(declaration.id, policy.recordedAs))
        await runner.pause("value", node);
    }
    if (!share.isLast) return SUCCEEDED;
    const output = declaration.kind === "output" && !declaration.module.parent ? declaration.output : undefined;
    // Only a test's root module has ephemeral outputs, and they are never stored.
    const value = output && !output.ephemeral && evaluator.root.outputs.get(output.name);
    const { effects, planned } = (output && value && work.rootOutput?.(output, value)) || {};
    const failures = declaration.kind === "check" ? evaluator.checks.failuresOf(declaration.id) : [];
    if (failures.length) actor.send("FAIL", { data: { errors: recordable(failures), onlyWarns: true } });
    else if (work.isDeferred?.(declaration)) actor.send("DEFER", { effects });
    else if (planned?.action === "create" || planned?.action === "update")
      actor.send("PLANNED", { data: { outputAction: planned.action } });
    else actor.send(policy.isApplying ? "APPLIED" : "PLANNED", { effects });
    return SUCCEEDED;
  });
}
