import { formatModule } from "../../config/address-text.js";
import type { ResourceDeclaration } from "../../graph/declaration.js";
import { modulePathOf } from "../../graph/operations.js";
import type { ActionReason } from "../../plan/plan.js";
import { type Diagnostic, diagnosticsOf } from "../../syntax/diagnostic.js";
import { isWhollyKnown, type Value } from "../../values/value.js";
import { unknownAsNull } from "../../values/walk.js";
import { type DataReading, readData, storedData } from "../resources/data-read.js";
import type { Instance } from "../resources/instance.js";
import { idOf } from "../resources/stored-values.js";
import { type NodeActor, recordable } from "../walk/actors.js";
import type { Draft } from "./draft.js";
import { deferralBy, providerDeferral, unreadByFormer } from "./prior.js";
import { sketch } from "./write.js";

/** Whether one of these blocks, or one that was removed from an awaited module, has a pending change that this instance could see. */
function awaitsChange(draft: Draft, { address, declaration }: Instance, blockers: ReadonlySet<string>): boolean {
  const { shrinking, walk } = draft;
  if (shrinking.size && walk.context.ancestry.awaitedModules(declaration).some((id) => shrinking.has(id))) return true;
  for (const block of blockers) {
    const pending = draft.pendingIn(block);
    const [[sample] = []] = pending?.values() ?? [];
    if (!pending || !sample) continue;
    if (modulePathOf(sample.address) !== modulePathOf(address) || pending.has(formatModule(address.module)))
      return true;
  }
  return false;
}

/**
 * Whether a data source's plan hangs on other instances of a module around it. As in Terraform, a pending change in
 * another module puts its read off, whichever instance that change is in.
 */
export function looksAcrossInstances(
  { walk: { context } }: Draft,
  data: ResourceDeclaration,
  blockers: ReadonlySet<string>,
): boolean {
  const { ancestry, declarations } = context;
  const { module } = data;
  if (ancestry.isolation.callAround(module) === undefined) return false;
  return [...blockers, ...ancestry.awaitedModules(data)].some((id) => {
    const other = declarations.get(id)?.module;
    return other !== module && other?.path[0] === module.path[0];
  });
}

type PlannedReading = DataReading & { readonly errors?: readonly Diagnostic[] };

/** A check's data source that fails only warns. It is left unknown, and the apply tries it again. */
function unreadable(instance: Instance, configuration: Value, caught: unknown): PlannedReading {
  const { walk, resource } = instance;
  if (resource.check === undefined) throw caught;
  const diagnostics = diagnosticsOf(caught).map((found) => ({
    ...found,
    range: found.range ?? resource.range,
    failedCondition: instance.checkAddress,
  }));
  walk.diagnostics.advise({ status: "fail", messages: [], diagnostics });
  const value = sketch(instance, configuration);
  return { value, object: storedData(instance, unknownAsNull(value)), errors: diagnostics };
}

/** Reads a data source now if it can be, and otherwise plans to read it while applying. */
export async function planRead(
  draft: Draft,
  instance: Instance,
  actor: NodeActor<"data">,
  blockers: ReadonlySet<string>,
): Promise<void> {
  const { state, walk } = draft;
  const { key, address, declaration, providerAddress: provider, nothing: before } = instance;
  actor.send("PLAN");
  if (!(await walk.runner.pause("plan", instance.taskNode("data", key)))) return actor.send("SKIP");
  await instance.checkPreconditions();
  const configuration = await instance.configuration();
  let deferral = providerDeferral(instance) ?? draft.prerequisiteOf(declaration.id, address.module);
  let reason: ActionReason | undefined;
  if (!isWhollyKnown(configuration)) reason = "read_because_config_unknown";
  else if (awaitsChange(draft, instance, blockers)) reason = "read_because_dependency_pending";

  if (!deferral && !reason) {
    actor.send("READ");
    const reading: PlannedReading | undefined = await readData(instance, configuration)
      .catch(unreadByFormer(instance))
      .catch((caught: unknown) => unreadable(instance, configuration, caught));
    if (reading && "object" in reading) {
      const { value, object, errors } = reading;
      state.apply({ kind: "put", object });
      instance.publish(value);
      await instance.checkPostconditions(value);
      const data = { id: idOf(value) };
      // Even a refresh tries a failed read again, or its apply would judge the check by the nulls that are stored.
      const isReadAgain = errors || (instance.resource.check !== undefined && draft.terms.settings.mode === "normal");
      const reread = { address, provider, action: "read", reason: "read_because_check_nested" } as const;
      if (isReadAgain) draft.plan(actor, { ...reread, before, after: value }, data);
      if (errors) actor.send("FAIL", { data: { errors: recordable(errors), onlyWarns: true } });
      else if (!isReadAgain) actor.send("APPLIED", { data });
      return;
    }
    if (reading) deferral = deferralBy(instance, reading.deferred);
    else reason = "read_because_dependency_pending";
  }
  const change = { address, provider, action: "read", reason, before, after: sketch(instance, configuration) } as const;
  instance.publish(change.after);
  if (deferral && draft.mayDefer) return draft.defer(actor, change, deferral);
  await instance.checkPostconditions(change.after);
  state.apply({ kind: "remove", key });
  if (draft.terms.settings.mode !== "normal") return actor.send("SKIP", { data: { waitsFor: "its configuration" } });
  draft.plan(actor, change);
}
