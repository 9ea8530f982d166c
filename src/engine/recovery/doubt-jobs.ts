import type { Journal } from "../../../journal/journal.js";
import { formatInstance } from "../../config/address-text.js";
import { doubtNodeOf } from "../../graph/operations.js";
import type { TransitionFields } from "../../records/event-data.js";
import { type Doubt, objectKey } from "../../state/object.js";
import { discharged, type Effect, type State } from "../../state/state.js";
import { refresh, upgrade } from "../resources/refresh.js";
import { toStored } from "../resources/stored-values.js";
import type { Actors, NodeActor } from "../walk/actors.js";
import type { ProviderJob } from "./provider-jobs.js";

/** What settling doubts needs of a run that has begun. */
export interface RecoveringRun {
  readonly actors: Actors;
  /** The store's own: it changes with each recorded effect. */
  readonly state: State;
  readonly journal: Journal;
  /** When it began. By then it had ended the providers that earlier runs left. */
  readonly began: number;
}

type Recorder = Pick<RecoveringRun, "actors" | "state">;

export const settled = (doubt: Doubt): Effect => ({ kind: "settle", key: objectKey(doubt) });

export const doubtActor = (actors: Actors, doubt: Doubt): NodeActor<"object"> =>
  actors.at(doubtNodeOf(doubt), "object", formatInstance(doubt.address));

/** The doubt's actor, in doubt. */
export function recalled(actors: Actors, doubt: Doubt): NodeActor<"object"> {
  const actor = doubtActor(actors, doubt);
  if (actor.state === "pending")
    actor.send("RECALL", { data: { action: doubt.action === "provision" ? undefined : doubt.action } });
  return actor;
}

function recalledAction(actors: Actors, doubt: Doubt): NodeActor<"action"> {
  const actor = actors.at(doubtNodeOf(doubt), "action", formatInstance(doubt.address));
  if (actor.state === "pending") actor.send("RECALL", { data: { action: "invoke" } });
  return actor;
}

/** Takes a person's word that an action has run, so that it is no longer owed. */
export function confirmAction(actors: Actors, doubt: Doubt): void {
  recalledAction(actors, doubt).send("CONFIRM", {
    data: { settledBy: "person" },
    effects: [settled(doubt), discharged(doubt)],
  });
}

/** A create that has made nothing owes nothing. Its actions would otherwise run for the object that it was to replace. */
function owedInVain({ owed, doubts }: State, doubt: Doubt): Effect[] {
  if (doubt.action !== "create") return [];
  return [...owed].flatMap(([key, invocation]) => {
    const { occasion } = invocation;
    const isOfCreate = occasion?.event === "after_create" && objectKey(occasion.caller) === objectKey(doubt);
    return isOfCreate && !doubts.has(key) ? discharged(invocation) : [];
  });
}

/** Allows the write, the provisioner or the action again. */
export function allowRetry({ actors, state }: Recorder, doubt: Doubt, settledBy: TransitionFields["settledBy"]): void {
  const actor = doubt.action === "invoke" ? recalledAction(actors, doubt) : recalled(actors, doubt);
  (actor as NodeActor).send("RETRY", { data: { settledBy }, effects: [settled(doubt), ...owedInVain(state, doubt)] });
}

/**
 * A create that a look has not found stays in doubt only so that it can be repeated with its key. This ends such a
 * doubt once the plan turns out not to repeat it, and tells whether it was one.
 */
export function dropKeyIfAbsent(run: Recorder, doubt: Doubt | undefined): boolean {
  if (!doubt?.repeatable || !doubt.idempotencyKey || doubt.secondLook?.verdict !== "absent") return false;
  allowRetry(run, doubt, "look");
  return true;
}

export const jobFor = (doubt: Doubt, run: ProviderJob["run"]): ProviderJob => ({
  ...doubt,
  node: doubtNodeOf(doubt),
  run: (access) => run(access, recalled(access.walk.actors, doubt)),
});

/** An update or a delete is settled by reading the object. */
export function readJob(state: State, doubt: Doubt): ProviderJob {
  return jobFor(doubt, async (access, actor) => {
    const key = objectKey(doubt);
    const stored = state.objects.get(key);
    const now = stored && (await refresh(access, await upgrade(access, stored), stored.sensitivePaths));
    if (!stored || !now || now.value.kind === "null")
      actor.send("GONE", { effects: [{ kind: "remove", key }, settled(doubt)] });
    else
      actor.send("RETRY", { effects: [{ kind: "put", object: toStored(stored, access.schema, now) }, settled(doubt)] });
  });
}
