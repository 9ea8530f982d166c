import type { Provisioner } from "../../config/module.js";
import type { Plan } from "../../plan/plan.js";
import { processStartTime } from "../../providers/plugin/process-identity.js";
import { type ApplyReply, type ApplyRequest, ProviderLost } from "../../providers/provider.js";
import { type Doubt, objectKey, type StoredObject } from "../../state/object.js";
import type { Effect, State } from "../../state/state.js";
import type { RunLog } from "../../store/store.js";
import { DiagnosticError, diagnosticsOf } from "../../syntax/diagnostic.js";
import { heldCalls } from "../../system/waits.js";
import type { Value } from "../../values/value.js";
import type { Counts } from "../api.js";
import type { ObjectAccess } from "../resources/instance.js";
import { prepareProvisioner } from "../resources/provisioners.js";
import { amended, type Placement } from "../resources/stored-values.js";
import type { NodeActor, Payload } from "../walk/actors.js";
import { recordable, type Walk } from "../walk/walk.js";
import type { Durations } from "./durations.js";
import { SecretCopies } from "./secret-copies.js";

export type Tally = { -readonly [Name in keyof Counts]: number };

export type Intent = Omit<Doubt, "run" | "time">;

export function intentFor(object: Omit<Placement, "tainted">, action: Intent["action"]): Intent {
  const { address, deposed, provider, dependencies, createBeforeDestroy } = object;
  return { address, deposed, provider, dependencies, createBeforeDestroy, action };
}

/** The apply of one plan, and the two barriers that every write passes. */
export class Execution {
  readonly #copies: SecretCopies;

  constructor(
    readonly walk: Walk,
    readonly plan: Plan,
    /** The store's own: it changes with each recorded effect. */
    readonly state: State,
    private readonly log: RunLog,
    readonly tally: Tally,
    private readonly durations: Durations,
  ) {
    this.#copies = new SecretCopies(state, walk.context.secrets.publicWords);
    for (const object of state.objects.values()) walk.context.secrets.noteStored(object);
  }

  /** The effect that stores the result of a write or a read. */
  put(result: StoredObject, value: Value): Effect {
    const object = this.#copies.withCopies(result, value);
    this.walk.context.secrets.noteStored(object);
    return { kind: "put", object };
  }

  /**
   * Records an intent, and waits until it is durable. The journal is written in order, so this wait is
   * both barriers: every outcome that the write depends on was recorded before it.
   */
  async announce(actor: NodeActor, event: string, intent: Intent, payload: Payload): Promise<void> {
    const doubt = { ...intent, run: this.log.id, time: this.walk.context.clock.now() };
    actor.send(event, { ...payload, effects: [...(payload.effects ?? []), { kind: "doubt", doubt }] });
    heldCalls.publish({ node: actor.node, isHeld: true });
    try {
      await this.log.durable();
    } catch (caught) {
      this.walk.halt();
      this.fail(actor, intent, diagnosticsOf(caught));
    }
    heldCalls.publish({ node: actor.node, isHeld: false });
  }

  /** Records that an announced write has certainly ended, and badly. */
  fail(
    actor: NodeActor,
    intent: Intent,
    diagnostics: DiagnosticError["diagnostics"],
    { data, effects = [] }: Payload = {},
  ): never {
    actor.send("FAIL", {
      data: { ...data, errors: recordable(diagnostics) },
      effects: [...effects, { kind: "settle", key: objectKey(intent) }],
    });
    throw new DiagnosticError(diagnostics);
  }

  /** Makes the announced call. If the provider is lost in it, the intent stays open as a doubt. */
  async call(access: ObjectAccess, actor: NodeActor, intent: Intent, request: ApplyRequest): Promise<ApplyReply> {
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
      actor.send("LOST", {
        data: { ...data, errors: caught instanceof DiagnosticError ? recordable(caught.diagnostics) : undefined },
      });
      throw caught;
    }
  }

  /** Runs the provisioners that the node has not run yet. Resolves to false if the run is stopped first. */
  async provision(
    access: ObjectAccess,
    actor: NodeActor,
    provisioners: readonly Provisioner[],
    self: Value,
    of: StoredObject,
  ): Promise<boolean> {
    // An adopted object's count outlives the run, and so the node.
    const counted = provisioners[0]?.when === "create" ? of.provisioned : undefined;
    let done = counted ?? actor.progress.provisioned;
    for (const provisioner of provisioners.slice(done)) {
      if (this.walk.isStopping) return false;
      const mark = this.walk.context.newId();
      const intent = { ...intentFor(of, "provision"), command: { mark } };
      const data = { provisioner: provisioner.type };
      const run = await prepareProvisioner(access, provisioner, self);
      await this.announce(actor, "PROVISION", intent, { data });
      const errors = await run(mark, (pid) => this.#noteLeader(intent, mark, pid));
      if (errors.length && this.walk.context.options.forceSignal?.aborted) {
        actor.send("LOST", { data });
        throw new DiagnosticError(errors);
      }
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
    this.log.record({ name: "provisioner.started" }, [{ kind: "doubt", doubt: { ...doubt, command } }]);
  }
}

/** Ends a node that a stop has overtaken. */
export function stopped(actor: NodeActor): false {
  actor.send("SKIP");
  return false;
}
