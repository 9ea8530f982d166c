import type { ModuleAddress } from "../config/address.js";
import type { ModuleNode } from "../config/module.js";
import { callId, contentsId, type DeclarationOf, type Declarations, namedId } from "./declaration.js";
import { reachable } from "./digraph.js";

type Path = readonly { readonly name: string }[];

/**
 * How far a dependency between two declarations reaches across the instances of the modules around both.
 *
 * It stays within one instance, since a value can only get to another by leaving through an output and coming back
 * through a variable. A call that does this, as in `peer = module.region["a"].id`, is entangled: there, and in the
 * modules below it, each instance may depend on any other.
 */
export class Isolation {
  readonly #entangled = new Set<string>();

  constructor(declarations: Declarations, dependentsOf: (id: string) => readonly string[]) {
    const feedsItself = ({ child }: DeclarationOf<"call">): boolean => {
      const isInside = (id: string): boolean => declarations.get(id)?.module === child;
      const outputs = [...child.module.outputs.keys()].map((name) => namedId("output", child, name));
      const users = outputs.flatMap(dependentsOf).filter((id) => id !== contentsId(child.path));
      return [...reachable(users, dependentsOf)].some(isInside);
    };
    for (const declaration of declarations.values()) {
      if (declaration.kind === "call" && isRepeated(declaration.child) && feedsItself(declaration))
        this.#entangled.add(declaration.id);
    }
  }

  /** How many calls from the root two modules have in common, short of any that is entangled. */
  sharedDepth(first: Path, second: Path): number {
    let depth = 0;
    while (depth < first.length && first[depth]?.name === second[depth]?.name) {
      if (this.#entangled.size && this.#entangled.has(callId(first.slice(0, depth + 1).map(({ name }) => name)))) break;
      depth++;
    }
    return depth;
  }

  /** Whether a dependency between their blocks holds between two objects in these module instances. */
  binds(first: ModuleAddress, second: ModuleAddress): boolean {
    return first.slice(0, this.sharedDepth(first, second)).every(({ key }, depth) => key === second[depth]?.key);
  }

  /** The innermost call around a module whose instances can run apart. */
  callAround(module: ModuleNode): string | undefined {
    const { parent } = module;
    if (!parent) return undefined;
    const path = module.path.map((name) => ({ name }));
    const isApart = isRepeated(module) && this.sharedDepth(path, path) === path.length;
    return isApart ? callId(module.path) : this.callAround(parent);
  }
}

const isRepeated = ({ call }: ModuleNode): boolean => Boolean(call?.count ?? call?.forEach);
