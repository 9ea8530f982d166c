import type { InstanceAddress, ModuleAddress, ModuleStep, Target } from "../config/address.js";
import {
  blockOf,
  formatBlock,
  formatInstance,
  formatResourceName,
  formatTarget,
  modulePrefix,
} from "../config/address-text.js";
import type { ModuleNode, Moved } from "../config/module.js";
import { allModules, moduleAt } from "../config/tree.js";
import { type BlockList, withBlocks } from "../state/block-lists.js";
import { type Diagnostic, error, warning } from "../syntax/diagnostic.js";
import { AddressIndex, type StepPattern } from "./address-index.js";

/** A `moved` block, and the module that its addresses start from. */
export interface MovedBlock extends Moved {
  readonly base: readonly string[];
}

const movesByRoot = new WeakMap<ModuleNode, readonly MovedBlock[]>();

export function movesOf(root: ModuleNode): readonly MovedBlock[] {
  const moves =
    movesByRoot.get(root) ??
    allModules(root).flatMap(({ path, module }) => module.moved.map((moved) => ({ base: path, ...moved })));
  movesByRoot.set(root, moves);
  return moves;
}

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

const blocksNamedBy = ({ base, from, to }: MovedBlock): string[] =>
  [from, to].flatMap(({ module, resource }) => (resource ? formatBlock([...base, ...namesOf(module)], resource) : []));

/** Adding count makes the object instance 0, and removing it undoes that, unless a `moved` block speaks of the block. */
function implyKey(
  root: ModuleNode,
  isMentioned: (block: string) => boolean,
  address: InstanceAddress,
): InstanceAddress | undefined {
  if (address.key !== undefined && address.key !== 0) return undefined;
  const path = namesOf(address.module);
  const resource = moduleAt(root, path)?.module.resources.get(formatResourceName(address));
  if (!resource || resource.forEach || Boolean(resource.count) === (address.key === 0)) return undefined;
  return isMentioned(formatBlock(path, address)) ? undefined : { ...address, key: resource.count ? 0 : undefined };
}

/** The addresses that `follow` takes anywhere. */
function patternOf(move: MovedBlock): StepPattern[] {
  const { module, resource } = move.from;
  const pattern: StepPattern[] = move.base.map((name) => ({ name: `module.${name}` }));
  const isWhole = movesWhole(move);
  for (const step of module) {
    const isOpen = isWhole && !resource && step === module.at(-1);
    pattern.push({ name: `module.${step.name}`, only: isOpen ? undefined : step });
  }
  if (resource) pattern.push({ name: formatResourceName(resource), only: isWhole ? undefined : resource });
  return pattern;
}

/** Moves in the order in which they are tried, and the position of each by what it speaks of. */
interface OrderedMoves {
  readonly moves: readonly MovedBlock[];
  readonly positions: AddressIndex<number>;
}

function orderedMoves(root: ModuleNode): OrderedMoves {
  // What moves inside a module goes before the module itself, whose old name it may use.
  const specificity = ({ base, from }: MovedBlock): number =>
    (base.length + from.module.length) * 2 + (from.resource ? 1 : 0);
  const moves = movesOf(root).toSorted((a, b) => specificity(b) - specificity(a));
  const positions = new AddressIndex<number>();
  for (const [position, move] of moves.entries()) positions.add(patternOf(move), position);
  return { moves, positions };
}

/** Follows the first move that fits, again and again. Each move is taken at most once, so a cycle of moves ends. */
function followAll({ moves, positions }: OrderedMoves, start: InstanceAddress): { to: InstanceAddress; steps: number } {
  const taken = new Set<number>();
  for (let to = start; ; ) {
    const first = positions.find(to).reduce((least, it) => (it < least && !taken.has(it) ? it : least), moves.length);
    const move = moves[first];
    const next = move && follow(move, to);
    if (!next) return { to, steps: taken.size };
    taken.add(first);
    to = next;
  }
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
  const ordered = orderedMoves(root);
  let mentioned: ReadonlySet<string> | undefined;
  const isMentioned = (block: string): boolean => {
    mentioned ??= new Set(ordered.moves.flatMap(blocksNamedBy));
    return mentioned.has(block);
  };
  const wanted: (Relocation & { readonly steps: number })[] = [];
  const staying: InstanceAddress[] = [];
  for (const from of addresses) {
    // As in Terraform, a key is implied only where the object was stored, and not where a move takes it.
    const { to, steps } = followAll(ordered, implyKey(root, isMentioned, from) ?? from);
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
export function followingMoves(relocations: readonly Relocation[]): (blocks: BlockList) => BlockList {
  const successors = new Map<string, Set<string>>();
  for (const { from, to } of relocations)
    successors.set(blockOf(from), (successors.get(blockOf(from)) ?? new Set()).add(blockOf(to)));
  const followed = new Map<BlockList, BlockList>();
  return (blocks) => {
    const known = followed.get(blocks);
    if (known) return known;
    const added: string[] = [];
    for (const block of blocks) for (const successor of successors.get(block) ?? []) added.push(successor);
    const all = withBlocks(blocks, added);
    followed.set(blocks, all);
    return all;
  };
}

/** The mistakes in `moved` blocks that show without evaluating anything. */
export function checkMoves(root: ModuleNode): Diagnostic[] {
  const diagnostics: Diagnostic[] = [];
  const destinations = new Map<string, string>();
  const sources = new Map<string, string>();
  // The moves so far form chains that never branch. Each end of a chain has the other one here.
  const otherEnds = new Map<string, string>();
  for (const move of movesOf(root)) {
    // `a.b` as a whole block and `a.b` as its instance without a key are different ends, which a space tells apart.
    const suffix = movesWhole(move) ? "" : " ";
    const prefix = modulePrefix(move.base);
    const from = prefix + formatTarget(move.from) + suffix;
    const to = prefix + formatTarget(move.to) + suffix;
    const refuse = (summary: string, detail: string): number => diagnostics.push(error(summary, detail, move.range));
    if (from === to) refuse("Redundant move", `It moves ${from.trim()} to where it is. Remove the block.`);
    else if ((destinations.get(from) ?? to) !== to)
      refuse("Ambiguous moves", `Another block moves ${from.trim()} elsewhere.`);
    else if ((sources.get(to) ?? from) !== from)
      refuse("Ambiguous moves", `Another block moves something else to ${to.trim()}.`);
    else if (destinations.has(from)) continue;
    else if (otherEnds.get(to) === from)
      refuse("Cycle of moves", `The moves from ${from.trim()} lead back to it. Remove one of them.`);
    else {
      destinations.set(from, to);
      sources.set(to, from);
      const start = otherEnds.get(from) ?? from;
      const end = otherEnds.get(to) ?? to;
      otherEnds.set(start, end).set(end, start);
    }
  }
  return diagnostics;
}
