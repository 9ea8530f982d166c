import { blockOf, formatInstance, formatProvider } from "../../config/address-text.js";
import type { Drift } from "../../records/event-data.js";
import { objectKey, type StoredObject } from "../../state/object.js";
import { diagnosticsOf, warning } from "../../syntax/diagnostic.js";
import { identical } from "../../values/identical.js";
import type { Value } from "../../values/value.js";
import { driftBetween } from "../resources/change-facts.js";
import { judge } from "../resources/drift-judgement.js";
import { Instance, type ObjectAccess } from "../resources/instance.js";
import { knownObjectOf } from "../resources/neighbours.js";
import { type Reading, refresh, upgrade } from "../resources/refresh.js";
import { valuesIn } from "../resources/stored-objects.js";
import { idOf, packChange, toStored } from "../resources/stored-values.js";
import type { NodeActor } from "../walk/actors.js";
import type { Deferral, Draft } from "./draft.js";

/** What is known of an existing object before its change is planned. */
export interface Prior {
  /** Absent where there is no object, or no longer. */
  readonly reading?: Reading;
  /** The last value of an object that has vanished. */
  readonly lastValue?: Value;
  readonly tainted?: boolean;
  readonly drifted?: Drift;
  readonly deferral?: Deferral;
}

/** Nothing is read through a provider whose configuration is unknown: a legacy one would take it for empty. */
export function providerDeferral({ connection: { waitsFor } }: ObjectAccess): Deferral | undefined {
  return waitsFor === undefined ? undefined : { reason: "provider_config_unknown", waitsFor };
}

export const deferralBy = (access: ObjectAccess, reason: Deferral["reason"] | undefined): Deferral | undefined =>
  reason && { reason, waitsFor: access.connection.waitsFor ?? `the provider ${access.providerAddress.source}` };

/**
 * Turns the failure of a read into a warning, if the read had only a provider's last settings to go by. Those may have
 * run out, as a log-in does, and no plan could have newer ones.
 */
export const unreadByFormer =
  ({ walk, connection, address }: ObjectAccess) =>
  (caught: unknown): undefined => {
    if (!connection.readerFor) throw caught;
    const causes = diagnosticsOf(caught).map(({ summary }) => summary);
    const detail = `The provider of ${formatInstance(address)} gets new settings in every apply, and failed with its last ones: ${causes.join("; ")}`;
    walk.diagnostics.accept([warning("An object was not refreshed", detail)]);
  };

export function startPlanning(draft: Draft, actor: NodeActor<"object">, stored: StoredObject | undefined): void {
  const value =
    stored && draft.terms.settings.refresh
      ? valuesIn(draft.walk.context, draft.state)(stored.address, stored.deposed)
      : undefined;
  actor.send("PLAN", { data: value && { id: idOf(value) } });
}

/** Whether the configuration has this instance, or may have it: a destroy works out no keys. */
function isConfigured({ terms, waiting }: Draft, access: ObjectAccess): boolean {
  if (access instanceof Instance) return true;
  const mayBe = terms.settings.mode === "destroy" || waiting.has(formatInstance(access.address));
  return mayBe && access.declaration !== undefined;
}

/** A rollback that brings back a provider's other settings, such as its region, must tell which objects those miss. */
const mayLieElsewhere = ({ terms }: Draft, { providerAddress }: ObjectAccess): boolean | undefined =>
  terms.settings.rollback?.changedProviders.includes(formatProvider(providerAddress));

/** Records what somebody else must have done to an object. A plan that is not applied would keep none of its values. */
function noteDrift(
  draft: Draft,
  access: ObjectAccess,
  stored: StoredObject,
  before: Value,
  found: Value,
): Drift | undefined {
  const setting = { block: access.schema.block, neighbours: draft.terms.neighbours };
  const { after } = judge(knownObjectOf(stored, before), found, setting);
  const drifted = driftBetween(before, after);
  if (drifted) draft.walk.actors.noteDrift(objectKey(stored), drifted, packChange({ before, after }));
  return drifted;
}

/** Upgrades and refreshes a stored object, and puts the result in the draft's state. */
export async function loadPrior(
  draft: Draft,
  access: ObjectAccess,
  stored: StoredObject,
  mayRefresh = true,
): Promise<Prior> {
  const { state, terms } = draft;
  const { address, deposed, tainted } = stored;
  const key = objectKey(stored);
  const previousAddress = terms.movedFrom.get(formatInstance(address));
  const known = await upgrade(access, stored, previousAddress);
  const waiting = providerDeferral(access);
  const doubt = state.doubts.get(key);
  const isDoubted = doubt?.action === "update" || doubt?.action === "delete";
  const isDeclared = !deposed && isConfigured(draft, access);
  const isLeftUnread = (): boolean | undefined =>
    isDeclared &&
    !doubt &&
    !previousAddress &&
    !mayLieElsewhere(draft, access) &&
    terms.unread?.leave({ access, stored, known });
  const isRead = mayRefresh && !waiting && (terms.settings.refresh || isDoubted) && !isLeftUnread();
  const found = isRead ? await refresh(access, known, stored.sensitivePaths).catch(unreadByFormer(access)) : undefined;
  const reading = found ?? known;
  if (isDoubted && found && !found.deferred) state.apply({ kind: "settle", key });
  if (found) draft.walk.actors.find(key)?.noteRefresh();

  const isGone = reading.value.kind === "null";
  const hasDrifted = !identical(known.value, reading.value);
  if (!deposed && (hasDrifted || (previousAddress && terms.settings.mode === "refresh-only"))) {
    const action = isGone ? "delete" : hasDrifted ? "update" : "no-op";
    const values = { before: known.value, after: reading.value };
    draft.drift.push({ address, previousAddress, provider: access.providerAddress, action, ...values });
  }
  const drifted = hasDrifted ? noteDrift(draft, access, stored, known.value, reading.value) : undefined;
  if (isGone) {
    state.apply({ kind: "remove", key });
    return { lastValue: known.value, drifted: { kind: "vanished" } };
  }
  const placement = {
    ...stored,
    provider: access.providerAddress,
    dependencies: isDeclared ? draft.mergedDependencies(stored) : stored.dependencies,
    createBeforeDestroy: isDeclared ? draft.createsFirst(blockOf(address)) : stored.createBeforeDestroy,
  };
  state.apply({ kind: "put", object: toStored(placement, access.schema, reading) });
  return { reading, tainted, drifted, deferral: waiting ?? deferralBy(access, reading.deferred) };
}
