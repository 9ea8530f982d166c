import type { InstanceKey, ModuleAddress } from "../../config/address.js";
import { formatResourceName } from "../../config/address-text.js";
import type { Repetition } from "../../config/module.js";
import type { Scope } from "../../eval/scope.js";
import { CALLER, type ResourceDeclaration } from "../../graph/declaration.js";
import { fail } from "../../syntax/diagnostic.js";
import type { Value } from "../../values/value.js";
import type { Expansion, Repeat } from "../modules/expansion.js";
import { ModuleInstance } from "../modules/module-instance.js";
import { expandIn } from "../modules/named-values.js";
import type { Walk } from "../walk/walk.js";
import { Instance } from "./instance.js";

/** An instance of an action, as one invocation sees it. */
export class ActionInstance extends Instance {
  constructor(
    walk: Walk,
    declaration: ResourceDeclaration,
    module: ModuleInstance,
    repeat: Repeat,
    /** The object that it is invoked for. */
    private readonly caller?: Value,
  ) {
    super(walk, declaration, module, repeat);
  }

  override scope(): Scope {
    const outer = super.scope();
    const missing = "No object triggers this instance of the action. Refer to a resource by its name instead.";
    return {
      findFunction: (call) => outer.findFunction(call),
      resolve: (traversal) =>
        traversal.root === CALLER
          ? { value: this.caller ?? fail("The action has no caller", missing, traversal.range), consumed: 0 }
          : outer.resolve(traversal),
    };
  }
}

/** The module instance at an address. For one that only the state still has, it gives one in which nothing is known. */
export function moduleOrBlank({ evaluator }: Walk, address: ModuleAddress): ModuleInstance {
  return address.reduce((parent, { name, key }) => {
    const blank = (): ModuleInstance =>
      new ModuleInstance(parent.node.children.get(name) ?? parent.node, parent, { key, isFormer: true });
    return parent.find([{ name, key }]) ?? blank();
  }, evaluator.root);
}

const repeatsByKey = new WeakMap<Expansion, ReadonlyMap<InstanceKey, Repeat>>();

export function repeatAt(expansion: Expansion, key: InstanceKey): Repeat | undefined {
  const byKey = repeatsByKey.get(expansion) ?? new Map(expansion.repeats.map((repeat) => [repeat.key, repeat]));
  repeatsByKey.set(expansion, byKey);
  return byKey.get(key);
}

/** An instance of which only the key is known. */
export const bareRepeat = ({ count, forEach }: Repetition, key: InstanceKey): Repeat => ({
  by: count ? "count" : forEach && "for_each",
  key,
});

/** An action's keys in one module instance. They are kept once they are known. */
export async function actionKeysIn(
  walk: Walk,
  { resource }: ResourceDeclaration,
  module: ModuleInstance,
): Promise<Expansion> {
  const name = formatResourceName(resource);
  const kept = module.resources.get(name)?.expansion;
  if (kept && !kept.unknown) return kept;
  const expansion = await expandIn(walk.evaluator, module, resource);
  module.resources.set(name, { expansion });
  return expansion;
}
