import type { InstanceAddress, InstanceKey } from "../../config/address.js";
import { formatInstance, formatResourceName, formatTarget, parseInstance } from "../../config/address-text.js";
import { moduleAt } from "../../config/tree.js";
import { followingMoves, type MovedBlock, movesOf, movesWhole, relocate } from "../../graph/moves.js";
import { type Focus, isFocused, isNamed } from "../../graph/targeting.js";
import type { RollbackTerms } from "../../plan/rollback-terms.js";
import { followCallers } from "../../state/edit-move.js";
import { type Doubt, objectKey, type StoredObject } from "../../state/object.js";
import type { State } from "../../state/state.js";
import { type Diagnostic, error } from "../../syntax/diagnostic.js";
import type { Expansion } from "../modules/expansion.js";
import type { ModuleInstance } from "../modules/module-instance.js";
import { declarationOf } from "../resources/stored-objects.js";
import type { CommandContext } from "../walk/command-context.js";
import type { Walk } from "../walk/walk.js";

/** The `moved` blocks of a recorded configuration have had their effect, and would now take other objects. */
function movesBack(
  { moves, hasMoved }: RollbackTerms,
  addresses: ReadonlyMap<string, InstanceAddress>,
  focus: Focus,
): ReturnType<typeof relocate> {
  const relocations = (hasMoved ? [] : moves).flatMap(([source, destination]) => {
    const [from, to] = [addresses.get(source), parseInstance(destination)];
    const isExcluded = from && focus.excludes.length > 0 && !isNamed(focus, from) && !isNamed(focus, to);
    return from && !isExcluded ? { from, to } : [];
  });
  return { relocations, diagnostics: [] };
}

/** Moves the state's objects and doubts to where they belong now, and tells where each came from. */
export function applyMoves(
  context: CommandContext,
  state: State,
  focus: Focus,
  rollback?: RollbackTerms,
): { readonly movedFrom: Map<string, InstanceAddress>; readonly diagnostics: Diagnostic[] } {
  const addresses = new Map(
    [...state.doubts.values(), ...state.objects.values()]
      .filter(({ address }) => address.mode !== "action")
      .map(({ address }) => [formatInstance(address), address]),
  );
  const found = rollback
    ? movesBack(rollback, addresses, focus)
    : relocate(context.configuration.root, [...addresses.values()]);
  const diagnostics = [...found.diagnostics];
  const destinations = new Map<string, InstanceAddress>();
  for (const { from, to } of found.relocations) {
    const [source, destination] = [formatInstance(from), formatInstance(to)];
    const isConverted = from.type !== to.type;
    if (isFocused(focus) && !(isNamed(focus, from) && isNamed(focus, to))) {
      diagnostics.push(
        error(
          "A move is left out of the run",
          `${source} has moved to ${destination}. Include both, or run without -target and -exclude.`,
        ),
      );
    } else if (isConverted && !declarationOf(context, to)) {
      diagnostics.push(
        error(
          "Move across types has no resource block",
          `Declare ${destination}, so that its provider can convert ${source}.`,
        ),
      );
    } else destinations.set(source, to);
  }
  const follow = followingMoves(found.relocations);
  const move = <Entry extends Doubt | StoredObject>(entries: Map<string, Entry>): Map<string, Entry> =>
    new Map(
      [...entries.values()].map((entry) => {
        const address = destinations.get(formatInstance(entry.address)) ?? entry.address;
        const dependencies = follow(entry.dependencies);
        const isSame = address === entry.address && dependencies === entry.dependencies;
        return [objectKey({ ...entry, address }), isSame ? entry : { ...entry, address, dependencies }];
      }),
    );
  if (destinations.size) Object.assign(state, { objects: move(state.objects), doubts: move(state.doubts) });
  const movedFrom = new Map(found.relocations.map(({ from, to }) => [formatInstance(to), from]));
  if (destinations.size) followCallers(state, (address) => destinations.get(formatInstance(address)));
  return { movedFrom, diagnostics };
}

const keySets = new WeakMap<Expansion, ReadonlySet<InstanceKey>>();

/** A block of thousands of instances may have a move for each. */
function hasKey(expansion: Expansion, key: InstanceKey): boolean {
  const keys = keySets.get(expansion) ?? new Set(expansion.repeats.map((repeat) => repeat.key));
  keySets.set(expansion, keys);
  return keys.has(key);
}

function declares(base: ModuleInstance, move: MovedBlock): boolean {
  const { module, resource } = move.from;
  const last = module.at(-1);
  const holder = base.find(resource ? module : module.slice(0, -1));
  if (!holder || holder.unknownKeys) return false;
  const block = resource ? holder.resources.get(formatResourceName(resource)) : holder.calls.get(last?.name ?? "");
  const key = resource ? resource.key : last?.key;
  return block !== undefined && (movesWhole(move) || hasKey(block.expansion, key));
}

/** An error for each move from an address that the configuration still declares. It needs the keys, so it follows the walk. */
export function checkMovesAgainstKeys(walk: Walk): Diagnostic[] {
  const { root } = walk.context.configuration;
  return movesOf(root)
    .filter((move) =>
      walk.evaluator.instancesOf(moduleAt(root, move.base) ?? root).some((base) => declares(base, move)),
    )
    .map(({ from, range }) =>
      error(
        "Moved object is still declared",
        `The configuration still declares ${formatTarget(from)}. Rename that block, or remove this one.`,
        range,
      ),
    );
}
