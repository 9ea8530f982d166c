import { evaluate } from "../../eval/evaluate.js";
import type { ResourceDeclaration } from "../../graph/declaration.js";
import { doneNodeOf } from "../../graph/walk-graph.js";
import { unknownValue } from "../../values/construct.js";
import { placeholderFor } from "../modules/expansion.js";
import { ActionInstance } from "../resources/action-instance.js";
import { conditionOf, entriesFor } from "../resources/action-triggers.js";
import { blockNode, expandBlock } from "../resources/instance.js";
import { SUCCEEDED, type Task } from "../scheduling/task.js";
import type { Walk } from "../walk/walk.js";

/** Checks an action's arguments for any caller, and the triggers that name it. */
export function actionCheck(walk: Walk, declaration: ResourceDeclaration): Task {
  const { context, evaluator } = walk;
  return walk.runner.task({ ...blockNode(declaration, doneNodeOf(declaration)), cost: 1 }, async () => {
    for (const { module, repeat } of await expandBlock(walk, declaration)) {
      const action = new ActionInstance(walk, declaration, module, repeat, unknownValue());
      await action.configuration(await context.providers.unconfigured(declaration.provider.source));
      for (const { caller, trigger, entry } of entriesFor(context.declarations, declaration)) {
        const scope = evaluator.scope(module, placeholderFor(caller.resource).repeats[0]);
        await evaluator.evaluate(() => [conditionOf(trigger, scope), entry.key && evaluate(entry.key, scope)]);
      }
    }
    return SUCCEEDED;
  });
}
