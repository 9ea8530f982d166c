import type { InstanceAddress } from "../../config/address.js";
import { blockOf, formatInstance, formatModule, targetContains } from "../../config/address-text.js";
import type { Cover } from "../../graph/cascade.js";
import { textsAt, textsIn } from "../../graph/containment.js";
import { actionsOf } from "../../graph/declaration.js";
import type { ResourceChange } from "../../plan/plan.js";
import { deletesObject, deletesOldObject } from "../../plan/summary.js";
import { hasBlock } from "../../state/block-lists.js";
import { objectKey } from "../../state/object.js";
import { error, warning } from "../../syntax/diagnostic.js";
import type { Path } from "../../values/path.js";
import type { Value } from "../../values/value.js";
import { guardOf, type Instance, type ObjectAccess } from "../resources/instance.js";
import { provisionersOf } from "../resources/provisioners.js";
import { accessTo, valuesIn } from "../resources/stored-objects.js";
import type { Draft } from "./draft.js";
import { resolveNamed } from "./triggers.js";

const ID: readonly Path[] = [[{ attribute: "id" }]];

/** The container whose replacement takes this instance away, so that it must be created again. */
export async function replacedContainerOf(
  draft: Draft,
  instance: Instance,
  before: Value,
): Promise<string | undefined> {
  const { address, providerAddress: provider, declaration, resource } = instance;
  if (!resource.destroyedWith.length && !draft.doomed.mayHold(address.type)) return undefined;
  const { ancestry } = draft.walk.context;
  const above = ancestry.resourcesAbove(declaration.id);
  const covers = await coversOf(draft, draft.changes, instance, { address, provider, before });
  const isCause = (container: ResourceChange): boolean =>
    hasBlock(above, blockOf(container.address)) &&
    ancestry.isolation.binds(address.module, container.address.module) &&
    !container.deposed &&
    deletesOldObject(container);
  return covers.find(({ containers }) => containers.some(isCause))?.name;
}

/** For each deleted object that needs no call of its own, the reason why. */
export async function coveredDeletes(
  draft: Draft,
  changes: readonly ResourceChange[],
): Promise<Map<ResourceChange, Cover>> {
  const byKey = new Map(changes.map((change) => [objectKey(change), change]));
  const claims = new Map<ResourceChange, Cover>();
  for (const change of changes.filter(deletesObject)) {
    const access = accessTo(draft.walk, change);
    const mayBeCovered = access.declaration?.resource.destroyedWith.length || draft.doomed.mayHold(change.address.type);
    if (!mayBeCovered || provisionersOf(access, "destroy").length || actionsOf(access.declaration, "_destroy").length)
      continue;
    const [cover] = await coversOf(draft, byKey, access, change);
    if (cover) claims.set(change, cover);
  }
  return claims;
}

/** Points out each object that a container would take away while the plan keeps it. A protected one stops the plan. */
export async function reportLosses(draft: Draft, changes: readonly ResourceChange[]): Promise<void> {
  const byKey = new Map(changes.map((change) => [objectKey(change), change]));
  const lookUp = valuesIn(draft.walk.context, draft.state);
  for (const [key, { address, deposed, provider }] of draft.state.objects) {
    const change = byKey.get(key);
    if (deposed || address.mode !== "managed" || draft.waiting.has(key) || (change && deletesObject(change))) continue;
    const isForgotten = change?.action === "forget" || change?.action === "create-forget";
    if (!isForgotten && !draft.doomed.mayHold(address.type)) continue;
    const access = accessTo(draft.walk, { address, provider });
    const { resource } = access.declaration ?? {};
    const before = lookUp(address);
    const match =
      before &&
      draft.doomed.holding({ address, provider, before }).find(({ container }) => byKey.has(objectKey(container)));
    const [named] = isForgotten && resource?.destroyedWith.length ? await coversOf(draft, byKey, access, change) : [];
    const name = match ? objectKey(match.container) : named?.name;
    if (name === undefined) continue;
    const isExcluded = draft.terms.focus.excludes.some((target) => targetContains(target, address));
    const loss = `Deleting ${name} also deletes ${key}, which`;
    const summary = "An object goes with its container";
    const guard = (resource && guardOf(resource)) ?? draft.terms.settings.rollback?.guarded[key];
    if (isExcluded || guard) {
      const wayOut = isExcluded
        ? `is excluded. Exclude ${name} too, or neither.`
        : `has ${guard}. Remove that setting, or keep ${name}.`;
      draft.walk.diagnostics.add([{ ...error(summary, `${loss} ${wayOut}`, resource?.range), address: key }]);
      continue;
    }
    const detail = `${loss} this plan keeps. If it referred to ${name} and were part of the run, a replacement would create it again. As it is, the next plan will find it gone.`;
    draft.walk.diagnostics.add([warning(summary, detail, resource?.range)]);
  }
}

function coversOf(
  draft: Draft,
  changes: ReadonlyMap<string, ResourceChange>,
  access: ObjectAccess,
  child: Pick<ResourceChange, "address" | "provider" | "before" | "deposed">,
): Promise<Cover[]> {
  const isDeleted = (change: ResourceChange | undefined): change is ResourceChange =>
    change !== undefined && deletesObject(change) && changes.has(objectKey(change));
  return draft.walk.evaluator.evaluate(() => {
    const byRule = draft.doomed
      .holding(child)
      .filter(({ container }) => isDeleted(container))
      .map(({ container, rule }) => ({
        name: objectKey(container),
        containers: [container],
        paths: rule.match.map((pair) => pair.container),
      }));
    // A deposed object may have lain in an earlier container than the one that its block names now.
    const entries = child.deposed ? [] : (access.declaration?.resource.destroyedWith ?? []);
    const byName = entries.flatMap((entry) => {
      const { address, block, isWhole } = resolveNamed(access, entry);
      const name = formatInstance(address);
      const containers = isWhole ? wholeBlock(draft, block, formatModule(address.module)) : [changes.get(name)];
      if (containers.length && containers.every(isDeleted)) return [{ name, containers, paths: ID }];
      const deposed = isWhole ? undefined : deposedHolder(draft, address, child.before);
      return isDeleted(deposed) ? [{ name: objectKey(deposed), containers: [deposed], paths: ID }] : [];
    });
    return [...byName, ...byRule];
  });
}

/** The delete of a container's deposed object, if a child's attributes hold its id and not that of its successor. */
function deposedHolder(draft: Draft, container: InstanceAddress, child: Value): ResourceChange | undefined {
  const pending = draft.pendingIn(blockOf(container))?.get(formatModule(container.module)) ?? [];
  const deposed = pending.filter((change) => change.deposed && change.address.key === container.key);
  if (!deposed.length) return undefined;
  const held = textsIn(child);
  const isHeld = (object: Value | undefined): boolean => object !== undefined && held.has(textsAt(object, ID)[0]);
  const successor = valuesIn(draft.walk.context, draft.state)(container);
  return isHeld(successor) ? undefined : deposed.find(({ before }) => isHeld(before));
}

/** The change of each stored instance of a block in one module instance. */
function wholeBlock(draft: Draft, block: string, module: string): (ResourceChange | undefined)[] {
  return draft.storedIn(block, module).map((key) => draft.changes.get(key));
}
