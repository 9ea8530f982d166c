import type { Journal } from "../../../journal/journal.js";
import type { Provisioner } from "../../config/module.js";
import { deleteNodeOf } from "../../graph/operations.js";
import { comesBefore, type Invocation, isForDelete } from "../../plan/invocation.js";
import type { Plan, ResourceChange } from "../../plan/plan.js";
import { deletesObject } from "../../plan/summary.js";
import { processStartTime } from "../../providers/plugin/process-identity.js";
import { type ApplyReply, type ApplyRequest, ProviderLost } from "../../providers/provider.js";
import type { TransitionData } from "../../records/event-data.js";
import { type CallSubject, type Doubt, objectKey, type StoredObject } from "../../state/object.js";
import { discharged, type Effect, owing, type State } from "../../state/state.js";
import type { RunLog } from "../../store/store.js";
import { type Diagnostic, DiagnosticError, diagnosticsOf } from "../../syntax/diagnostic.js";
import { heldCalls } from "../../system/waits.js";
import { groupBy } from "../../values/group-by.js";
import type { Value } from "../../values/value.js";
import { FirstLooks } from "../looking/first-look.js";
import type { RecoveringRun } from "../recovery/doubt-jobs.js";
import type { ObjectAccess } from "../resources/instance.js";
import { prepareProvisioner } from "../resources/provisioners.js";
import { amended, type Placement } from "../resources/stored-values.js";
import { type FailurePayload, type NodeActor, type Payload, RecordedFailure, recordable } from "../walk/actors.js";
import type { Walk } from "../walk/walk.js";
import type { Durations } from "./durations.js";
import { SecretCopies } from "./secret-copies.js";

export type Counts = Readonly<Record<"added" | "changed" | "destroyed" | "imported" | "forgotten", number>> & {
  /** Absent until an action has run. */
  readonly invoked?: number;
};

export type Tally = { -readonly [Name in keyof Counts]: Counts[Name] };

/** A run that has begun: what its walks write to. */
export interface ActiveRun extends RecoveringRun {
  readonly log: RunLog;
  readonly tally: Tally;
  readonly durations: Durations;
}

type WriteKind = Exclude<Doubt["action"], "invoke">;

export type Intent = Omit<Doubt, "run" | "time"> & { readonly action: WriteKind };

const EVENTS_AFTER = { create: "after_create", update: "after_update", delete: "after_destroy", provision: undefined };

export function intentFor(object: Omit<Placement, "tainted">, action: WriteKind): Intent {
  const { address, deposed, provider, dependencies, createBeforeDestroy } = object;
  return { address, deposed, provider, dependencies, createBeforeDestroy, action };
}

/** The apply of one plan, and the two barriers that every write passes. */
export class Execution {
  /** The store's own: it changes with each recorded effect. */
  readonly state: State;
  readonly journal: Journal;
  readonly tally: Tally;
  readonly durations: Durations;
  readonly #log: RunLog;
  readonly firstLooks: FirstLooks;
  readonly #copies: SecretCopies;
  /** The intents that repeat a create in doubt. */
  readonly #repetitions = new WeakSet<Intent>();
  /** By the node of the operation that they follow. */
  readonly #followers: ReadonlyMap<string | undefined, readonly Invocation[]>;
  /** What earlier runs owe for an object, by its key. */
  readonly #owedBefore: ReadonlyMap<string | undefined, readonly CallSubject[]>;
  #deletes?: ReadonlyMap<string, ResourceChange>;

  constructor(
    readonly walk: Walk,
    readonly plan: Plan,
    { state, log, journal, tally, durations }: ActiveRun,
  ) {
    this.state = state;
    this.#log = log;
    this.journal = journal;
    this.tally = tally;
    this.durations = durations;
    this.firstLooks = new FirstLooks(walk, state, new Set(plan.changes.filter(deletesObject).map(objectKey)));
    const invocations = [...(plan.invocations ?? []), ...(plan.deferredInvocations ?? [])];
    this.#followers = groupBy(
      invocations.filter((it) => !comesBefore(it)),
      ({ trigger }) => trigger?.operation,
    );
    const owed = [...state.owed.values()].filter((it) => !comesBefore(it) && !isForDelete(it));
    this.#owedBefore = groupBy(owed, ({ occasion }) => occasion && objectKey(occasion.caller));
    this.#copies = new SecretCopies(state, walk.context.secrets.publicWords);
    for (const object of state.objects.values()) this.#noteSecrets(object);
  }

  /** An action may print a secret that is only a part of its argument, and that the plan's walk has put there. */
  #noteSecrets(object: StoredObject): void {
    const { secrets } = this.walk.context;
    secrets.noteStored(object);
    if (this.plan.invocations) secrets.noteWhole(object);
  }

  /** The effect that stores the result of a write or a read. */
  put(result: StoredObject, value: Value): Effect {
    const object = this.#copies.withCopies(result, value);
    this.#noteSecrets(object);
    this.firstLooks.noteWrite(object.address);
    return { kind: "put", object };
  }

  invocationsAfter(operation: string): readonly Invocation[] {
    return this.#followers.get(operation) ?? [];
  }

  /** The change whose old object this node deletes. */
  changeAt(operation: string): ResourceChange | undefined {
    this.#deletes ??= new Map(this.plan.changes.filter(deletesObject).map((change) => [deleteNodeOf(change), change]));
    return this.#deletes.get(operation);
  }

  /** The actions that are owed from the moment when this call may have had its effect. */
  #owedFor({ node }: NodeActor<"object">, { action }: Intent): Invocation[] {
    return this.invocationsAfter(node).filter((it) => !it.isOwed && it.occasion?.event === EVENTS_AFTER[action]);
  }

  doubtAbout(intent: Omit<Doubt, "run" | "time">): Effect {
    return { kind: "doubt", doubt: { run: this.#log.id, time: this.walk.context.clock.now(), ...intent } };
  }

  /** Holds a node's call until its intent is on the disk. If that cannot be, nothing new starts. */
  async untilDurable(node: string): Promise<void> {
    heldCalls.publish({ node, isHeld: true });
    try {
      await this.#log.durable();
    } catch (caught) {
      this.walk.runner.halt();
      throw caught;
    }
    heldCalls.publish({ node, isHeld: false });
  }

  /**
   * Records an intent, and waits until it is durable. The journal is written in order, so this wait is
   * both barriers: every outcome that the write depends on was recorded before it.
   */
  async announce<Name extends "APPLY" | "DESTROY" | "PROVISION">(
    actor: NodeActor<"object">,
    event: Name,
    intent: Intent,
    payload: Payload<TransitionData[Name]>,
  ): Promise<void> {
    if (intent.action === "create" && this.state.doubts.has(objectKey(intent))) this.#repetitions.add(intent);
    // What was owed for an object lapses as that gives way, and no sooner, since the run may never come so far.
    const givesWay = intent.action === "create" || intent.action === "delete";
    const lapsed = (givesWay && this.#owedBefore.get(objectKey(intent))) || [];
    const owed = [...lapsed.map(discharged), ...this.#owedFor(actor, intent).map(owing)];
    actor.send(event, { ...payload, effects: [...(payload.effects ?? []), ...owed, this.doubtAbout(intent)] });
    try {
      await this.untilDurable(actor.node);
    } catch (caught) {
      this.fail(actor, intent, diagnosticsOf(caught));
    }
  }

  /** Records that an announced write has certainly ended, and badly. */
  fail(
    actor: NodeActor<"object">,
    intent: Intent,
    diagnostics: readonly Diagnostic[],
    { data, effects = [] }: FailurePayload = {},
  ): never {
    // That a repetition has made nothing does not tell what the first attempt has made.
    if (this.#repetitions.has(intent) && effects.length === 0)
      this.lose(actor, intent, diagnostics, { action: "create" });
    // An update that fails takes nothing from what is owed for an earlier one.
    const earlier = (intent.action === "update" && this.#owedBefore.get(objectKey(intent))?.map(objectKey)) || [];
    const unowed = this.#owedFor(actor, intent).flatMap((it) =>
      earlier.includes(objectKey(it)) ? [] : discharged(it),
    );
    return actor.fail(diagnostics, {
      data,
      effects: [...effects, ...unowed, { kind: "settle", key: objectKey(intent) }],
    });
  }

  /** Ends a node whose call has ended with no word of its outcome. The intent stays open, as a doubt. */
  lose(actor: NodeActor<"object">, intent: Intent, errors: readonly Diagnostic[], data: TransitionData["LOST"]): never {
    const doubt = intent.action === "create" ? this.state.doubts.get(objectKey(intent)) : undefined;
    const effects: Effect[] = doubt
      ? [{ kind: "doubt", doubt: { ...doubt, endedBy: this.walk.context.clock.now() } }]
      : [];
    actor.send("LOST", { data: { ...data, errors: recordable(errors) }, effects });
    throw new RecordedFailure(errors);
  }

  /** Makes the announced call. If the provider is lost in it, the intent stays open as a doubt. */
  async call(
    access: ObjectAccess,
    actor: NodeActor<"object">,
    intent: Intent,
    request: ApplyRequest,
  ): Promise<ApplyReply> {
    const data = { action: intent.action === "provision" ? undefined : intent.action };
    try {
      const { clock } = this.walk.context;
      const began = clock.now();
      const { provider, batcherOf } = access.connection;
      const reply = await (batcherOf(request.type) ?? provider).apply(request);
      this.durations.note(intent.address, intent.action, clock.now() - began);
      return reply;
    } catch (caught) {
      if (caught instanceof ProviderLost && !caught.sent) this.fail(actor, intent, caught.diagnostics, { data });
      if (caught instanceof DiagnosticError) this.lose(actor, intent, caught.diagnostics, data);
      actor.send("LOST", { data });
      throw caught;
    }
  }

  /** Runs the provisioners that the node has not run yet. Resolves to false if the run is stopped first. */
  async provision(
    access: ObjectAccess,
    actor: NodeActor<"object">,
    provisioners: readonly Provisioner[],
    self: Value,
    of: StoredObject,
  ): Promise<boolean> {
    // An adopted object keeps its own count, since its provisioners may run in a later apply, under another actor.
    const counted = provisioners[0]?.when === "create" ? of.provisioned : undefined;
    let done = counted ?? actor.progress.provisioned;
    // A command may read the state file, as a dynamic inventory does. Without dependencies it can count on nothing there.
    const next = provisioners[done];
    if (next && (next.when === "destroy" || of.dependencies.length > 0)) await this.#log.updateLocalFile();
    for (const provisioner of provisioners.slice(done)) {
      if (this.walk.runner.isStopping) return false;
      const mark = this.walk.context.newId();
      const intent = { ...intentFor(of, "provision"), command: { mark } };
      const data = { provisioner: provisioner.type };
      const run = await prepareProvisioner(access, provisioner, self);
      await this.announce(actor, "PROVISION", intent, { data });
      const { errors, isStillDue } = await run(mark, (pid) => this.#noteLeader(intent, mark, pid));
      if (isStillDue) this.fail(actor, intent, errors, { data });
      if (errors.length && this.walk.context.options.forceSignal?.aborted) this.lose(actor, intent, errors, data);
      if (errors.length && provisioner.onFailure === "fail") this.fail(actor, intent, errors, { data });
      done++;
      const count: Effect[] =
        counted === undefined ? [] : [{ kind: "put", object: amended(of, { provisioned: done }) }];
      actor.send("PROVISIONED", {
        data: { ...data, errors: errors.length ? recordable(errors) : undefined },
        effects: [...count, { kind: "settle", key: objectKey(intent) }],
      });
    }
    return true;
  }

  /** The mark alone does not find a command that has cleared its environment. */
  #noteLeader(intent: Intent, mark: string, pid: number): void {
    const [doubt, startTime] = [this.state.doubts.get(objectKey(intent)), processStartTime(pid)];
    if (!doubt || startTime === undefined) return;
    const command = { mark, leader: { pid, startTime } };
    this.#log.record({ name: "provisioner.started" }, [{ kind: "doubt", doubt: { ...doubt, command } }]);
  }
}
