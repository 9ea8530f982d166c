import type { InstanceAddress, Target } from "../config/address.js";
import { areTwins, blockOf, formatModule, targetContains } from "../config/address-text.js";
import type { StoredObject } from "../state/object.js";
import { addToGroup, groupBy } from "../values/group-by.js";
import { Ancestry } from "./ancestry.js";
import {
  actionsOf,
  callId,
  type Declaration,
  type Declarations,
  isResource,
  type ResourceDeclaration,
  validationOf,
} from "./declaration.js";
import { reachable } from "./digraph.js";

/** `-target` and `-exclude`. At most one of the lists has entries. */
export interface Focus {
  readonly targets: readonly Target[];
  readonly excludes: readonly Target[];
}

export const isFocused = ({ targets, excludes }: Focus): boolean => targets.length + excludes.length > 0;

const anyContains = (targets: readonly Target[], address: InstanceAddress): boolean =>
  targets.some((target) => targetContains(target, address));

/** Whether the user's flags name this instance. Only such an instance may be deleted. */
export const isNamed = ({ targets, excludes }: Focus, address: InstanceAddress): boolean =>
  targets.length ? anyContains(targets, address) : !anyContains(excludes, address);

/** Whether any instance of the block could be among the targets. */
function touches(targets: readonly Target[], { module, resource }: ResourceDeclaration): boolean {
  return targets.some((target) => {
    if (target.module.some((step, depth) => step.name !== module.path[depth])) return false;
    const named = target.resource;
    if (!named) return resource.mode !== "action";
    const isSame = named.mode === resource.mode && named.type === resource.type && named.name === resource.name;
    return isSame && target.module.length === module.path.length;
  });
}

/** The targets that name no resource block, no module call and none of these instances, as a misspelt one does. */
export function idleTargets(
  targets: readonly Target[],
  declarations: Declarations,
  instances: readonly InstanceAddress[],
): Target[] {
  const blocks = [...declarations.values()].filter((it) => isResource(it));
  const namesCall = ({ module, resource }: Target): boolean =>
    !resource && declarations.has(callId(module.map(({ name }) => name)));
  return targets.filter(
    (target) =>
      !namesCall(target) &&
      !blocks.some((block) => touches([target], block)) &&
      !instances.some((address) => targetContains(target, address)),
  );
}

/** Whether this instance of a selected block is planned. A block that is there only as a dependency is planned whole. */
export function isPlanned(focus: Focus, block: ResourceDeclaration, address: InstanceAddress): boolean {
  return isNamed(focus, address) || (focus.targets.length > 0 && !touches(focus.targets, block));
}

/** What takes part with a declaration, although that does not wait for it. */
type Partners = (declaration: Declaration) => readonly string[];

const callersInUse: Partners = (it) => (isResource(it) && it.calls?.usesCaller ? it.calls.callers : []);

/** These declarations, all that they wait for, and the rules of the variables among those. */
export const withNeeds = (declarations: Declarations, ids: Iterable<string>, partnersOf?: Partners): Set<string> =>
  reachable(ids, (id) => {
    const rules = validationOf(declarations, id);
    const declaration = declarations.get(id);
    const partners = (declaration && partnersOf?.(declaration)) ?? [];
    return [...(declaration?.needs.map((need) => need.id) ?? []), ...(rules ? [rules.id] : []), ...partners];
  });

/** The declarations that take part in a run that is no destroy. `providers` are those of objects with no block. */
export function selectDeclarations(
  declarations: Declarations,
  ancestry: Ancestry,
  focus: Focus,
  providers: Iterable<string>,
): Declarations {
  const all = [...declarations.values()];
  const touched = (targets: readonly Target[]): string[] =>
    all.filter((it) => isResource(it) && touches(targets, it)).map(({ id }) => id);
  let selected: Set<string>;
  if (focus.targets.length) {
    const isInvoking = focus.targets.some(({ resource }) => resource?.mode === "action");
    const needed = withNeeds(
      declarations,
      [...touched(focus.targets), ...providers],
      isInvoking ? callersInUse : actionsOf,
    );
    const outputs = all.filter((it) => isRootOutput(it) && readsOnly(ancestry, it.id, needed));
    selected = withNeeds(declarations, [...needed, ...outputs.map(({ id }) => id)]);
  } else if (!focus.excludes.length) {
    const used = new Set(providers);
    for (const { needs } of all) for (const { id, kind } of needs) if (kind === "structure") used.add(id);
    if (all.every(({ id, kind }) => kind !== "provider" || used.has(id))) return declarations;
    selected = new Set(all.filter(({ id, kind }) => kind !== "provider" || used.has(id)).map(({ id }) => id));
  } else {
    const dropped = ancestry.below(touched(focus.excludes));
    const roots = all.filter(({ id, kind }) => kind !== "provider" && !dropped.has(id)).map(({ id }) => id);
    selected = withNeeds(declarations, [...roots, ...providers]);
    for (const id of dropped) selected.delete(id);
  }
  return new Map(all.filter(({ id }) => selected.has(id)).map((declaration) => [declaration.id, declaration]));
}

const isRootOutput = ({ kind, module }: Declaration): boolean => kind === "output" && !module.parent;

/** Whether a declaration reads resources, and only these. */
function readsOnly(ancestry: Ancestry, id: string, blocks: ReadonlySet<string>): boolean {
  const above = ancestry.resourcesAbove(id);
  return above.length > 0 && above.every((block) => blocks.has(block));
}

/** The objects that a destroy deletes: a target takes what depends on it along, and an exclusion keeps what it depends on. */
export function selectDoomed(objects: readonly StoredObject[], focus: Focus): StoredObject[] {
  if (!isFocused(focus)) return [...objects];
  const users = new Map<string, StoredObject[]>();
  const members = groupBy(objects, ({ address }) => blockOf(address));
  for (const object of objects) {
    for (const block of object.dependencies) addToGroup(users, block, object);
  }
  // All objects of one module instance have the same neighbours in a block, so each pair is looked up only once.
  const visited = new Set<string>();
  const neighbours = (
    index: Map<string, StoredObject[]>,
    blocks: readonly string[],
    of: StoredObject,
  ): StoredObject[] =>
    blocks.flatMap((block) => {
      const visit = `${formatModule(of.address.module)} ${block}`;
      if (visited.has(visit)) return [];
      visited.add(visit);
      return (index.get(block) ?? []).filter((other) => !areTwins(of.address, other.address));
    });
  if (focus.targets.length) {
    const named = objects.filter(({ address }) => isNamed(focus, address));
    return [...reachable(named, (object) => neighbours(users, [blockOf(object.address)], object))];
  }
  const excluded = objects.filter(({ address }) => !isNamed(focus, address));
  const kept = reachable(excluded, (object) => neighbours(members, object.dependencies, object));
  return objects.filter((object) => !kept.has(object));
}

/** Tells whether a block is `create_before_destroy` in a plan. It spreads only from the blocks that take part. */
export function createsFirstUnder(
  { declarations, ancestry }: { readonly declarations: Declarations; readonly ancestry: Ancestry },
  focus: Focus,
): (block: string) => boolean {
  const within = isFocused(focus) ? new Ancestry(selectDeclarations(declarations, ancestry, focus, [])) : ancestry;
  return (block) => within.createsBeforeDestroying(block);
}
