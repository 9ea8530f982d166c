import type { InstanceAddress, ModuleAddress, ModuleStep, Target } from "../config/address.js";
import { blockOf, formatBlock, formatInstance, formatResourceName, formatTarget } from "../config/address-text.js";
import type { ModuleNode, Moved, Removed } from "../config/module.js";
import { allModules, moduleAt } from "../config/tree.js";
import { type Diagnostic, error, warning } from "../syntax/diagnostic.js";
import { prefixOf } from "./declaration.js";

/** A `moved` block, and the module that its addresses start from. */
export interface MovedBlock extends Moved {
  readonly base: readonly string[];
}

export const movesOf = (root: ModuleNode): MovedBlock[] =>
  allModules(root).flatMap(({ path, module }) => module.moved.map((moved) => ({ ...moved, base: path })));

const finalKey = (target: Target): unknown => (target.resource ? target.resource.key : target.module.at(-1)?.key);

/** With no key on either side, a move takes every instance and keeps their keys. */
export const movesWhole = ({ from, to }: Moved): boolean => finalKey(from) === undefined && finalKey(to) === undefined;

/** Where a move takes an instance, if it speaks of it. */
export function follow(move: MovedBlock, address: InstanceAddress): InstanceAddress | undefined {
  const { base, from, to } = move;
  if (base.some((name, depth) => address.module[depth]?.name !== name)) return undefined;
  const outer = address.module.slice(0, base.length);
  const inner = address.module.slice(base.length);
  const whole = movesWhole(move);
  const last = from.module.length - 1;
  const fits = from.module.every(
    (step, depth) =>
      step.name === inner[depth]?.name &&
      (step.key === inner[depth]?.key || (whole && !from.resource && depth === last)),
  );
  if (!fits) return undefined;
  if (!from.resource || !to.resource) {
    const steps = to.module.map(
      (step, depth): ModuleStep =>
        whole && depth === to.module.length - 1 ? { name: step.name, key: inner[last]?.key } : step,
    );
    return { ...address, module: [...outer, ...steps, ...inner.slice(last + 1)] };
  }
  const isSame =
    inner.length === from.module.length && formatResourceName(from.resource) === formatResourceName(address);
  if (!isSame || (!whole && from.resource.key !== address.key)) return undefined;
  return { ...to.resource, module: [...outer, ...to.module], key: whole ? address.key : to.resource.key };
}

const namesOf = (module: ModuleAddress): string[] => module.map((step) => step.name);

/** Adding count makes the object instance 0, and removing it undoes that, unless a `moved` block speaks of the block. */
function implyKey(
  root: ModuleNode,
  mentioned: ReadonlySet<string>,
  address: InstanceAddress,
): InstanceAddress | undefined {
  if (address.key !== undefined && address.key !== 0) return undefined;
  const path = namesOf(address.module);
  const resource = moduleAt(root, path)?.module.resources.get(formatResourceName(address));
  if (!resource || resource.forEach || Boolean(resource.count) === (address.key === 0)) return undefined;
  return mentioned.has(formatBlock(path, address)) ? undefined : { ...address, key: resource.count ? 0 : undefined };
}

/** Follows the first move that fits, again and again. Each move is taken at most once, so a cycle of moves ends. */
function followAll(moves: readonly MovedBlock[], start: InstanceAddress): { to: InstanceAddress; steps: number } {
  for (const move of moves) {
    const next = follow(move, start);
    if (!next) continue;
    const { to, steps } = followAll(
      moves.filter((other) => other !== move),
      next,
    );
    return { to, steps: steps + 1 };
  }
  return { to: start, steps: 0 };
}

export interface Relocation {
  readonly from: InstanceAddress;
  readonly to: InstanceAddress;
}

/** Where the instances at these addresses belong now. One whose place is taken stays, with a warning. */
export function relocate(
  root: ModuleNode,
  addresses: readonly InstanceAddress[],
): { readonly relocations: readonly Relocation[]; readonly diagnostics: readonly Diagnostic[] } {
  // What moves inside a module goes before the module itself, whose old name it may use.
  const specificity = ({ base, from }: MovedBlock): number =>
    (base.length + from.module.length) * 2 + (from.resource ? 1 : 0);
  const moves = movesOf(root).sort((a, b) => specificity(b) - specificity(a));
  const mentioned = new Set(
    moves.flatMap(({ base, from, to }) =>
      [from, to].flatMap(({ module, resource }) =>
        resource ? [formatBlock([...base, ...namesOf(module)], resource)] : [],
      ),
    ),
  );
  const wanted: (Relocation & { readonly steps: number })[] = [];
  const staying: InstanceAddress[] = [];
  for (const from of addresses) {
    // As in Terraform, a key is implied only where the object was stored, and not where a move takes it.
    const { to, steps } = followAll(moves, implyKey(root, mentioned, from) ?? from);
    if (to === from || formatInstance(to) === formatInstance(from)) staying.push(from);
    else wanted.push({ from, to, steps });
  }
  if (!wanted.length) return { relocations: [], diagnostics: [] };
  return placeWhereFree(
    wanted.sort((a, b) => a.steps - b.steps),
    new Set(staying.map(formatInstance)),
  );
}

function placeWhereFree(wanted: readonly Relocation[], taken: Set<string>): ReturnType<typeof relocate> {
  const diagnostics: Diagnostic[] = [];
  let relocations = wanted;
  // A blocked object keeps its place, which may block another in turn.
  for (let before = -1; before !== relocations.length; ) {
    before = relocations.length;
    const claimed = new Set<string>();
    relocations = relocations.filter(({ from, to }) => {
      const [source, destination] = [formatInstance(from), formatInstance(to)];
      if (!taken.has(destination) && !claimed.has(destination)) {
        claimed.add(destination);
        return true;
      }
      taken.add(source);
      const detail = `${source} cannot move to ${destination}, where the state has an object already. Use "cairn state mv" or "cairn state rm" if the plan for ${source} is not what you want.`;
      diagnostics.push(warning("A move is blocked", detail));
      return false;
    });
  }
  return { relocations, diagnostics };
}

/**
 * Gives stored dependencies with the blocks that their objects have moved to, or the same list if none has.
 * The old names stay, as in Terraform, since a block may have moved only in part.
 */
export function followingMoves(relocations: readonly Relocation[]): (blocks: readonly string[]) => readonly string[] {
  const successors = new Map<string, Set<string>>();
  for (const { from, to } of relocations)
    successors.set(blockOf(from), (successors.get(blockOf(from)) ?? new Set()).add(blockOf(to)));
  return (blocks) => {
    const all = new Set(blocks.flatMap((block) => [block, ...(successors.get(block) ?? [])]));
    return all.size > blocks.length ? [...all].sort() : blocks;
  };
}

/** The mistakes in `moved` blocks that show without evaluating anything. */
export function checkMoves(root: ModuleNode): Diagnostic[] {
  const diagnostics: Diagnostic[] = [];
  const destinations = new Map<string, string>();
  const sources = new Map<string, string>();
  for (const move of movesOf(root)) {
    // `a.b` as a whole block and `a.b` as its instance without a key are different ends, which a space tells apart.
    const suffix = movesWhole(move) ? "" : " ";
    const [from = "", to = ""] = [move.from, move.to].map((end) => prefixOf(move.base) + formatTarget(end) + suffix);
    const refuse = (summary: string, detail: string): number => diagnostics.push(error(summary, detail, move.range));
    if (from === to) refuse("Redundant move", `It moves ${from.trim()} to where it is. Remove the block.`);
    else if ((destinations.get(from) ?? to) !== to)
      refuse("Ambiguous moves", `Another block moves ${from.trim()} elsewhere.`);
    else if ((sources.get(to) ?? from) !== from)
      refuse("Ambiguous moves", `Another block moves something else to ${to.trim()}.`);
    else {
      let end: string | undefined = to;
      while (end !== undefined && end !== from) end = destinations.get(end);
      if (end === from) refuse("Cycle of moves", `The moves from ${from.trim()} lead back to it. Remove one of them.`);
      else {
        destinations.set(from, to);
        sources.set(to, from);
      }
    }
  }
  return diagnostics;
}

/** The `removed` block that speaks of this instance: one that keeps it, or else one for its resource before one for its module. */
export function removalOf(root: ModuleNode, address: InstanceAddress): Removed | undefined {
  const names = namesOf(address.module);
  const found: Removed[] = [];
  for (let depth = 0, node: ModuleNode | undefined = root; node; node = node.children.get(names[depth++] ?? "")) {
    for (const removed of node.module.removed) {
      const { module, resource } = removed.from;
      if (module.some((step, index) => step.name !== names[depth + index])) continue;
      if (!resource) found.push(removed);
      else if (depth + module.length === names.length && formatResourceName(resource) === formatResourceName(address)) {
        found.unshift(removed);
      }
    }
  }
  return found.find(({ destroy }) => !destroy) ?? found[0];
}
