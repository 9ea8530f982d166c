import type { ModuleAddress } from "../config/address.js";
import type { ModuleNode } from "../config/module.js";
import { callId, contentsId, type Declarations, namedId } from "./declaration.js";
import { components, Digraph, reachable } from "./digraph.js";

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
    const usersOf = (child: ModuleNode): string[] =>
      [...child.module.outputs.keys()]
        .flatMap((name) => dependentsOf(namedId("output", child, name)))
        .filter((id) => id !== contentsId(child.path));
    const users = new Map<ModuleNode, string[]>();
    for (const declaration of declarations.values()) {
      const found = declaration.kind === "call" && isRepeated(declaration.child) && usersOf(declaration.child);
      if (found && found.length > 0) users.set(declaration.child, found);
    }
    for (const [child, loop] of loopsThrough(declarations, users)) {
      const onLoop = (id: string): string[] => dependentsOf(id).filter((it) => loop.has(it));
      const reached = [...reachable(users.get(child) ?? [], onLoop)];
      if (reached.some((id) => declarations.get(id)?.module === child)) this.#entangled.add(callId(child.path));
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

/**
 * The modules that would lie on a cycle if their users depended on all that is in them, each with what else lies there.
 * Only those can feed themselves. One pass finds them all, where a search from each would cost the square of a chain.
 */
function loopsThrough(
  declarations: Declarations,
  users: ReadonlyMap<ModuleNode, readonly string[]>,
): Map<ModuleNode, ReadonlySet<string>> {
  const loops = new Map<ModuleNode, ReadonlySet<string>>();
  if (users.size === 0) return loops;
  const graph = new Digraph();
  const wholes = new Map([...users.keys()].map((child) => [child, `${callId(child.path)} as a whole`]));
  for (const { id, needs, module } of declarations.values()) {
    for (const need of needs) graph.link(need.id, id);
    const whole = wholes.get(module);
    if (whole) graph.link(id, whole);
  }
  const modules = new Map<string, ModuleNode>();
  for (const [child, whole] of wholes) {
    modules.set(whole, child);
    for (const user of users.get(child) ?? []) graph.link(whole, user);
  }
  for (const members of components(graph.waitsFor).filter(({ length }) => length > 1)) {
    const loop = new Set(members.map((member) => graph.nodes[member] ?? ""));
    for (const child of [...loop].flatMap((node) => modules.get(node) ?? [])) loops.set(child, loop);
  }
  return loops;
}

const isRepeated = ({ call }: ModuleNode): boolean => Boolean(call?.count ?? call?.forEach);
