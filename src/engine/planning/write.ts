import { createHash } from "node:crypto";
import type { Action, ActionReason, ResourceChange } from "../../plan/plan.js";
import { deletesOldObject } from "../../plan/summary.js";
import { plannedDataValue } from "../../providers/proposal.js";
import type { ImportKey } from "../../providers/provider.js";
import { withoutWriteOnly } from "../../providers/schema-paths.js";
import type { State } from "../../state/state.js";
import { fail } from "../../syntax/diagnostic.js";
import { unmarkDeep } from "../../values/construct.js";
import { pathsMarked } from "../../values/marks.js";
import { SENSITIVE, type Value } from "../../values/value.js";
import { describeExpansion } from "../modules/expansion.js";
import { type Instance, refuseIfProtected } from "../resources/instance.js";
import { type Proposal, propose } from "../resources/proposal.js";
import { asAdopted } from "../resources/provisioners.js";
import { importObject, nothingToImport } from "../resources/refresh.js";
import { amended, toStored, withSensitivity } from "../resources/stored-values.js";
import type { NodeActor } from "../walk/actors.js";
import { replacedContainerOf } from "./containers.js";
import type { Deferral, Draft } from "./draft.js";
import { noteOutlook } from "./outlooks.js";
import { deferralBy, loadPrior, type Prior, providerDeferral, startPlanning } from "./prior.js";
import { noteTrigger } from "./triggers.js";

/** As much as can be told of an instance without asking its provider. */
export function sketch(instance: Instance, configuration: Value): Value {
  const { block } = instance.schema;
  const value = withoutWriteOnly(block, plannedDataValue(block, unmarkDeep(configuration)));
  return withSensitivity(block, value, pathsMarked(configuration, SENSITIVE));
}

export function keysDeferral({ unknownKeys }: Instance): Deferral | undefined {
  return unknownKeys && { reason: "instance_count_unknown", waitsFor: describeExpansion(unknownKeys) };
}

/** A block whose keys are unknown is still checked, so that its mistakes show in the first plan. */
export async function planPlaceholder(
  draft: Draft,
  instance: Instance,
  actor: NodeActor<"object" | "data">,
  deferral: Deferral,
): Promise<void> {
  const { address, providerAddress: provider, nothing: before } = instance;
  actor.send("PLAN");
  await instance.checkPreconditions();
  const after = sketch(instance, await instance.configuration());
  instance.publish(after);
  draft.defer(
    actor,
    { address, provider, action: address.mode === "managed" ? "create" : "read", before, after },
    deferral,
  );
}

async function importPrior(instance: Instance, key: ImportKey | Deferral): Promise<Prior> {
  if ("waitsFor" in key) return { deferral: key };
  const waiting = providerDeferral(instance);
  if (waiting) return { deferral: waiting };
  const { mock, schema, address } = instance;
  if (mock) {
    const configuration = await instance.configuration();
    const { value } = instance.accept(mock.imported(address.type, unmarkDeep(configuration)));
    return { reading: { value: withSensitivity(schema.block, value, pathsMarked(configuration, SENSITIVE)) } };
  }
  const reading = (await importObject(instance, key)) ?? nothingToImport(instance, key);
  if (reading.deferred) return { deferral: deferralBy(instance, reading.deferred) };
  return { reading };
}

/** Generates the block of an instance that has none, and gives the instance as that block declares it. */
async function generate(
  draft: Draft,
  declared: Instance,
  { reading, deferral }: Prior,
  importing: ResourceChange["importing"],
) {
  const waitsFor = (deferral ?? draft.prerequisiteOf(declared.declaration.id))?.waitsFor;
  if (!reading || waitsFor) {
    const cause = waitsFor ? `waits for ${waitsFor}. Apply that first, without this import block` : "has no object";
    fail("Configuration cannot be generated", `${declared.key} ${cause}.`, declared.resource.range);
  }
  const { generateBlock, asGenerated } = await import("../generating/imported-block.js");
  const block = await generateBlock(declared, reading.value, importing);
  draft.generated.push(block);
  return { text: block.text, instance: asGenerated(declared, block) };
}

/** Plans the create, update or replacement of one instance. `importSource` names its object, or tells why it cannot yet. */
export async function planWrite(
  draft: Draft,
  declared: Instance,
  actor: NodeActor<"object">,
  importSource?: ImportKey | Deferral,
): Promise<void> {
  const { state, terms, walk } = draft;
  const { key, address, declaration, providerAddress: provider } = declared;
  const stored = state.objects.get(key);
  startPlanning(draft, actor, stored);
  if (!(await walk.runner.pause("plan", declared.taskNode("object", key)))) return actor.send("SKIP");
  let prior: Prior = stored ? await loadPrior(draft, declared, stored) : {};
  const source = prior.reading ? undefined : importSource;
  if (source) prior = { ...prior, ...(await importPrior(declared, source)) };
  const importing: ResourceChange["importing"] = source && ("waitsFor" in source ? {} : source);
  const generated = declaration.isToBeGenerated ? await generate(draft, declared, prior, importing) : undefined;
  const instance = generated?.instance ?? declared;
  await instance.checkPreconditions();
  const configuration = await instance.configuration();
  const before = prior.reading?.value ?? instance.nothing;
  const base = { address, provider, before, previousAddress: terms.movedFrom.get(key), importing };
  if (instance.resource.replaceTriggeredBy.length) await noteTrigger(draft, instance);
  if (prior.deferral) {
    const after = sketch(instance, configuration);
    instance.publish(after);
    return draft.defer(
      actor,
      { ...base, action: prior.reading || importing ? "update" : "create", after },
      prior.deferral,
    );
  }

  const forced = prior.reading && (await forcedReplacement(draft, instance, prior, before));
  const proposal = await propose(instance, configuration, prior.tainted ? undefined : prior.reading, {
    mustReplace: forced !== undefined,
    isHalfMade: stored?.adopted === "found",
  });
  const outcome = outcomeOf(draft, instance, proposal, forced?.reason);
  const deletesOld = deletesOldObject(outcome);
  const change: ResourceChange = {
    configuredFrom: deletesOld ? (await draft.former.toOldObject(instance)).configuredFrom : undefined,
    after: proposal.after,
    configuredSecrets: proposal.action === "replace" ? pathsMarked(configuration, SENSITIVE) : undefined,
    beforeIdentity: prior.tainted ? undefined : prior.reading?.identity,
    afterIdentity: proposal.planned.identity,
    private: privateFor(outcome.action, proposal),
    generatedConfig: generated?.text,
    ...base,
    ...outcome,
  };
  instance.publish(proposal.after);
  const deferral = deferralBy(instance, proposal.deferred) ?? draft.prerequisiteOf(declaration.id, address.module);
  if (deferral) return draft.defer(actor, change, deferral);
  await draft.vet(change, () => {
    if (deletesOld) refuseIfProtected(instance);
    return instance.checkPostconditions(proposal.after);
  });
  rememberOrder(draft, instance, change, importing && prior);
  noteOutlook(draft, instance, change, { configuration, proposal });
  draft.plan(actor, change, { drifted: prior.drifted, triggeredBy: forced?.by });
}

/** Both halves of a destroy-first replacement go by its one plan, even if that has no private data. */
function privateFor(action: Action, { planned }: Proposal): Uint8Array | undefined {
  if (action === "delete-create") return planned.private ?? new Uint8Array();
  return action === "no-op" ? undefined : planned.private;
}

async function forcedReplacement(
  draft: Draft,
  instance: Instance,
  prior: Prior,
  before: Value,
): Promise<{ readonly reason: ActionReason; readonly by?: string } | undefined> {
  const trigger = draft.triggered.get(instance.key);
  if (trigger) return { reason: "replace_by_triggers", by: trigger };
  const isCutOff = draft.state.objects.get(instance.key)?.adopted !== undefined;
  if (prior.tainted) return { reason: isCutOff ? "replace_because_create_cut_off" : "replace_because_tainted" };
  if (draft.terms.settings.replace.includes(instance.key)) return { reason: "replace_by_request" };
  const container = await replacedContainerOf(draft, instance, before);
  return container === undefined ? undefined : { reason: "replace_because_container_replaced", by: container };
}

/** An `import` block that answers a create in doubt adopts its object too. */
function provisionedOf({ objects, doubts }: State, instance: Instance): number | undefined {
  const stored = objects.get(instance.key);
  return (stored ?? (doubts.get(instance.key)?.action === "create" ? asAdopted(instance) : {})).provisioned;
}

function outcomeOf(
  { walk, state, createsFirst, triggered }: Draft,
  instance: Instance,
  { action, replacePaths }: Proposal,
  forced: ActionReason | undefined,
): Pick<ResourceChange, "action" | "reason" | "replacePaths" | "deposeAs"> {
  const { declaration, key } = instance;
  // Terraform gives the reason also where there is nothing to replace.
  if (action === "create" && !forced && triggered.has(key)) return { action, reason: "replace_by_triggers" };
  if (action !== "replace" && !forced) {
    const isDue = action !== "create" && provisionedOf(state, instance) !== undefined;
    return isDue ? { action: "update", reason: "update_because_provisioners_pending" } : { action };
  }
  const isOwnReason = replacePaths.length > 0 && forced === "replace_because_container_replaced";
  const reason = (isOwnReason ? undefined : forced) ?? "replace_because_cannot_update";
  const common = { reason, replacePaths: replacePaths.length ? replacePaths : undefined };
  // Nothing uses a half-made object, and it may hold the name that its successor needs.
  const { destroy } = declaration.resource;
  if (destroy && (!createsFirst(declaration.id) || reason === "replace_because_create_cut_off"))
    return { ...common, action: "delete-create" };
  // Adopting the result of a create in doubt deposes the old object under the key that the doubt names.
  const deposeAs =
    state.doubts.get(key)?.deposeAs ?? createHash("sha256").update(walk.context.newId()).digest("hex").slice(0, 8);
  return { ...common, action: destroy ? "create-delete" : "create-forget", deposeAs };
}

/** An imported object enters the state, and an unchanged one takes on the configured dependencies. */
function rememberOrder(
  { state, walk, createsFirst }: Draft,
  instance: Instance,
  change: ResourceChange,
  imported: Prior | undefined,
): void {
  if (!imported?.reading && change.action !== "no-op") return;
  const { ancestry } = walk.context;
  const { id } = instance.declaration;
  const order = {
    dependencies: ancestry.resourcesAbove(id),
    createBeforeDestroy: createsFirst(id),
  };
  const stored = state.objects.get(instance.key);
  if (imported?.reading) {
    const provisioned = provisionedOf(state, instance);
    const placement = { address: change.address, provider: change.provider, tainted: false, provisioned, ...order };
    const object = toStored({ ...placement, madeUp: instance.mock && true }, instance.schema, imported.reading);
    state.apply({ kind: "put", object });
    if (state.doubts.get(instance.key)?.action === "create") state.apply({ kind: "settle", key: instance.key });
  } else if (stored && stored.dependencies !== order.dependencies) {
    state.apply({ kind: "put", object: amended(stored, order) });
  }
}
