import { formatResourceName } from "../../../config/address-text.js";
import { parseReference, type Reference } from "../../../config/reference.js";
import { evaluate } from "../../../eval/evaluate.js";
import { callsIn, traversalsIn } from "../../../eval/references.js";
import { diagnosticsOf } from "../../../syntax/diagnostic.js";
import type { Expression, Traversal } from "../../../syntax/tree.js";
import type { Value } from "../../../values/value.js";
import type { Evaluator } from "../../modules/evaluator.js";
import type { Repeat } from "../../modules/expansion.js";
import type { ModuleInstance } from "../../modules/module-instance.js";
import type { Surroundings } from "./uses.js";

/** The functions that ask a provider or the disk. An index may lie in a branch that the plan never took. */
const REACHES_OUT = /^provider::|file/;

/** The walk has reported each mistake that matters. */
function unlessMistaken<Result>(work: () => Result): Result | undefined {
  try {
    return work();
  } catch (caught) {
    diagnosticsOf(caught);
    return undefined;
  }
}

export const referenceOf = (traversal: Traversal): Reference | undefined =>
  unlessMistaken(() => parseReference(traversal));

/** One instance of a block in one module instance, after a walk has given everything there its value. */
export class Place implements Surroundings {
  constructor(
    private readonly evaluator: Evaluator,
    readonly module: ModuleInstance,
    private readonly repeat?: Repeat,
  ) {}

  keyOf(key: Expression, bound: readonly string[]): Value | undefined {
    if (bound.length && traversalsIn(key).some(({ root }) => bound.includes(root))) return undefined;
    if (callsIn(key).some(({ name }) => REACHES_OUT.test(name))) return undefined;
    return unlessMistaken(() => evaluate(key, this.evaluator.scope(this.module, this.repeat)));
  }

  isCounted(traversal: Traversal): boolean {
    const reference = referenceOf(traversal);
    if (reference?.consumed !== traversal.steps.length) return false;
    const { resources, calls } = this.module.node.module;
    if (reference.kind === "module") return calls.get(reference.name)?.count !== undefined;
    return reference.kind === "resource" && resources.get(formatResourceName(reference.resource))?.count !== undefined;
  }
}
