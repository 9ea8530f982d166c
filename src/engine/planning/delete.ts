import { UNKNOWN_KEY } from "../../config/address.js";
import { formatInstance, formatResourceName } from "../../config/address-text.js";
import { removalOf } from "../../graph/removals.js";
import type { ActionReason, ResourceChange } from "../../plan/plan.js";
import { objectKey, type StoredObject } from "../../state/object.js";
import { DiagnosticError, warning } from "../../syntax/diagnostic.js";
import { unmarkDeep } from "../../values/construct.js";
import { Instance, type ObjectAccess, refuseIfProtected } from "../resources/instance.js";
import { refresh, upgrade } from "../resources/refresh.js";
import { accessTo } from "../resources/stored-objects.js";
import { FAILED, SUCCEEDED, type Task } from "../scheduling/task.js";
import type { Walk } from "../walk/walk.js";
import type { Draft } from "./draft.js";
import type { Route } from "./former.js";
import { deferralBy, loadPrior, type Prior, providerDeferral, startPlanning } from "./prior.js";

/** Whether an object lies among keys that are not known yet. Unknown keys do not mean no keys. */
export function hasUnknownKeys(walk: Walk, { address }: Pick<StoredObject, "address">): boolean {
  const module = walk.evaluator.root.find(address.module);
  return Boolean(module?.unknownKeys ?? module?.resources.get(formatResourceName(address))?.expansion.unknown);
}

function reasonFor({ walk, terms }: Draft, { address, declaration }: ObjectAccess): ActionReason {
  if (!declaration) {
    return terms.movedFrom.has(formatInstance(address))
      ? "delete_because_no_move_target"
      : "delete_because_no_resource_config";
  }
  const module = walk.evaluator.root.find(address.module);
  if (!module || module.isOverridden || module.repeat.key === UNKNOWN_KEY) return "delete_because_no_module";
  const { count, forEach } = declaration.resource;
  if (count && typeof address.key === "number") return "delete_because_count_index";
  return forEach && typeof address.key === "string" ? "delete_because_each_key" : "delete_because_wrong_repetition";
}

/** Reads an object that the configuration no longer has, through the provider that its delete would go through. */
async function loadLeftover(
  draft: Draft,
  own: ObjectAccess,
  stored: StoredObject,
): Promise<Route & { readonly prior: Prior }> {
  const isFound = async (access: ObjectAccess): Promise<boolean> => {
    const known = await upgrade(access, stored, draft.terms.movedFrom.get(formatInstance(stored.address)));
    return (await refresh(access, known, stored.sensitivePaths)).value.kind !== "null";
  };
  const route = await draft.former.toLeftover(own, isFound);
  const loaded = await loadAlong(draft, route, own, stored);
  if (loaded.configuredFrom && !loaded.prior.reading) await draft.former.refuseIfElsewhere(own, isFound);
  return loaded;
}

async function loadAlong(
  draft: Draft,
  route: Route,
  own: ObjectAccess,
  stored: StoredObject,
): Promise<Route & { readonly prior: Prior }> {
  try {
    return { ...route, prior: await loadPrior(draft, route.access, stored) };
  } catch (caught) {
    const { configuredFrom } = route;
    if (!configuredFrom || !(caught instanceof DiagnosticError)) throw caught;
    // What is being replaced may be broken, and a later round can still ask its successor.
    if (providerDeferral(own)) return { access: own, prior: await loadPrior(draft, own, stored) };
    const hint = `${objectKey(stored)} was read through its provider as configured from the existing ${configuredFrom}. If today's settings are the right ones for it, apply the change of that block first, with -target.`;
    throw new DiagnosticError(
      caught.diagnostics.map((it) => ({ ...it, detail: [it.detail, hint].filter(Boolean).join("\n\n") })),
    );
  }
}

/** Reads an object that this round does nothing to. */
export function refreshTask(
  draft: Draft,
  access: ObjectAccess,
  stored: StoredObject,
  then?: (prior: Prior) => Promise<void>,
): Task {
  return draft.walk.runner.task(access.taskNode("object", objectKey(stored)), async (actor) => {
    startPlanning(draft, actor, stored);
    const isLeftover = draft.terms.settings.mode === "refresh-only" && !(access instanceof Instance);
    const { prior } = isLeftover
      ? await loadLeftover(draft, access, stored)
      : { prior: await loadPrior(draft, access, stored) };
    if (prior.deferral && draft.terms.settings.mode === "refresh-only") {
      const detail = `The provider of ${objectKey(stored)} is configured from ${prior.deferral.waitsFor}, which lacks an instance. Apply that first.`;
      draft.walk.diagnostics.add([warning("An object was not refreshed", detail)]);
    }
    await then?.(prior);
    actor.send("PLANNED", { data: { action: "no-op", drifted: prior.drifted, onlyRead: true } });
    return SUCCEEDED;
  });
}

/** Plans the end of a deposed object, of one that no block declares, or of any in a destroy. */
export function deleteTask(draft: Draft, stored: StoredObject): Task {
  const { walk, terms } = draft;
  const { address, deposed } = stored;
  const key = objectKey(stored);
  const own = accessTo(walk, stored);
  const node = own.taskNode("object", key);
  const isDestroy = terms.settings.mode === "destroy";
  return walk.runner.task(node, async (actor) => {
    const lifecycle = own.declaration?.resource ?? removalOf(walk.context.configuration.root, address);
    // Undoing an import leaves the object as it was before: there, and not managed.
    const isForgotten = lifecycle?.destroy === false || terms.settings.rollback?.arrivals[key] === "imported";
    startPlanning(draft, actor, isForgotten ? undefined : stored);
    if (!(await walk.runner.pause("plan", node))) {
      actor.send("SKIP");
      return FAILED;
    }
    const {
      access,
      configuredFrom,
      prior: loaded,
    }: Route & { readonly prior: Prior } = isDestroy || isForgotten
      ? { access: own, prior: await loadPrior(draft, own, stored, !isForgotten) }
      : await loadLeftover(draft, own, stored);
    const { reading, lastValue, drifted, deferral: waiting } = loaded;
    // A provider may be configured from it, even if it has vanished.
    if (isDestroy && !deposed) walk.evaluator.values.set(key, reading?.value ?? lastValue ?? access.nothing);
    if (!reading) {
      const { providerAddress: provider, nothing } = access;
      const gone = { address, deposed, provider, action: "no-op", before: nothing, after: nothing } as const;
      if (deposed && !isDestroy) draft.plan(actor, gone, { drifted });
      else actor.send("PLANNED", { data: { action: "no-op", drifted } });
      return SUCCEEDED;
    }
    let change: ResourceChange = {
      address,
      deposed,
      previousAddress: terms.movedFrom.get(formatInstance(address)),
      provider: access.providerAddress,
      action: isForgotten ? "forget" : "delete",
      reason: deposed || isDestroy ? undefined : reasonFor(draft, access),
      before: reading.value,
      beforeIdentity: isForgotten ? undefined : reading.identity,
      after: access.nothing,
      configuredFrom,
    };
    let deferral = isForgotten
      ? undefined
      : (waiting ?? (access.declaration && draft.prerequisiteOf(access.declaration.id, address.module)));
    if (!isForgotten && !deferral && walk.context.schemas.get(change.provider.source)?.capabilities.planDestroy) {
      const prior = { ...reading, value: unmarkDeep(reading.value) };
      const request = { ...access.request, prior, proposed: access.nothing, configuration: access.nothing };
      const reply = access.accept(await access.plan(request));
      deferral = deferralBy(access, reply.deferred);
      access.refuseBug(
        "an invalid plan",
        deferral || reply.value.kind === "null" ? [] : ["it planned an object for a delete"],
      );
      change = { ...change, private: reply.private, afterIdentity: reply.identity };
    }
    if (deferral) draft.defer(actor, change, deferral);
    else {
      // As in Terraform, nothing that a test has made is protected from its teardown.
      const isTeardown = draft.terms.settings.mode === "destroy" && draft.walk.context.configuration.snapshot.test;
      if (!deposed && !isTeardown && lifecycle?.destroy !== false)
        await draft.vet(change, () => refuseIfProtected(access));
      draft.plan(actor, change, { drifted });
    }
    return SUCCEEDED;
  });
}
