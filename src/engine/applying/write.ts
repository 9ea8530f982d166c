import type { Provisioner } from "../../config/module.js";
import type { ResourceChange } from "../../plan/plan.js";
import { mayHaveTakenEffect } from "../../providers/lost-outcome.js";
import { withComputedBlocksUnset } from "../../providers/proposal.js";
import type { ApplyReply, RemoteObject } from "../../providers/provider.js";
import { withoutWriteOnly } from "../../providers/schema-paths.js";
import { compatibilityProblems } from "../../providers/validity.js";
import type { TransitionData } from "../../records/event-data.js";
import { withBlocks } from "../../state/block-lists.js";
import { objectKey, type StoredObject } from "../../state/object.js";
import type { Effect } from "../../state/state.js";
import {
  type Diagnostic,
  DiagnosticError,
  diagnosticsOf,
  error,
  fail,
  hasErrors,
  warning,
} from "../../syntax/diagnostic.js";
import { unknownValue, unmarkDeep } from "../../values/construct.js";
import { identical } from "../../values/identical.js";
import { pathsMarked } from "../../values/marks.js";
import { isWhollyKnown, SENSITIVE, type Value } from "../../values/value.js";
import { unknownAsNull } from "../../values/walk.js";
import { dropKeyIfAbsent } from "../recovery/doubt-jobs.js";
import type { Instance } from "../resources/instance.js";
import { type Proposal, propose } from "../resources/proposal.js";
import { provisionersOf, refuseWinRm } from "../resources/provisioners.js";
import { storageProblems } from "../resources/refresh.js";
import {
  amended,
  idOf,
  type Placement,
  packChange,
  storedValue,
  toRemote,
  toStored,
  withSensitivity,
} from "../resources/stored-values.js";
import type { NodeActor, Payload } from "../walk/actors.js";
import { createIntent, firstLookOf, isSameCreate } from "./create-intent.js";
import { type Execution, type Intent, intentFor } from "./execution.js";

/** From the start of an update until its success, an object may use what it did before and what it is to use. */
function usingAlso(object: StoredObject, blocks: readonly string[]): StoredObject {
  const dependencies = withBlocks(object.dependencies, blocks);
  return dependencies === object.dependencies ? object : amended(object, { dependencies });
}

const priorOf = ({ schema }: Instance, object: StoredObject): RemoteObject => ({
  ...toRemote(object, schema),
  value: storedValue(object, schema.block.type),
});

const replacementNeeded = (key: string): Diagnostic =>
  error(
    "A half-made object must be replaced",
    `The create of ${key} was cut off, and no update can finish it. "cairn resume" or "cairn apply" shows the replacement, and asks for approval.`,
  );

const leftAsFound = (key: string): Diagnostic =>
  warning(
    "An adopted object does not fit the plan",
    `Only a replacement could make ${key} fit, so it is left as it is. The next plan shows that replacement.`,
  );

/** One create or update, from its final plan to its postconditions. */
export class Write {
  readonly #action: "create" | "update";
  readonly #placement: Placement;

  constructor(
    private readonly execution: Execution,
    private readonly instance: Instance,
    private readonly change: ResourceChange,
    private readonly actor: NodeActor<"object">,
  ) {
    const { ancestry } = execution.walk.context;
    const { id } = instance.declaration;
    this.#action = change.action === "update" ? "update" : "create";
    this.#placement = {
      address: change.address,
      provider: change.provider,
      tainted: false,
      adopted: undefined,
      dependencies: ancestry.resourcesAbove(id),
      createBeforeDestroy: ancestry.createsBeforeDestroying(id),
      provisioned: this.#action === "update" ? this.#current?.provisioned : undefined,
      madeUp: this.#action === "update" ? this.#current?.madeUp : instance.mock && true,
    };
  }

  get #current(): StoredObject | undefined {
    return this.execution.state.objects.get(this.instance.key);
  }

  /** A create has them to run, and so has the update of an adopted object that is still without them. */
  get #provisioners(): Provisioner[] {
    const isDue = this.#action === "create" || this.#isUnprovisioned;
    return isDue ? provisionersOf(this.instance, "create") : [];
  }

  get #isUnprovisioned(): boolean {
    return this.#placement.provisioned !== undefined;
  }

  /** The step for a node that is "planned". */
  async carryOut(): Promise<void> {
    const result = this.#adoptedResult();
    await (result ? this.#complete(result) : this.#write());
  }

  /** The object that this create is to make, if it has entered the state in another way. */
  #adoptedResult(): StoredObject | undefined {
    const { address, deposeAs } = this.change;
    const isOldOne =
      deposeAs !== undefined && !this.execution.state.objects.has(objectKey({ address, deposed: deposeAs }));
    if (this.#action === "update" || !this.#current || isOldOne) return undefined;
    if (!this.#current.tainted) return this.#current;
    if (this.#current.adopted) throw new DiagnosticError([replacementNeeded(this.instance.key)]);
    return fail(
      "Half-created object needs a new plan",
      `Replacing ${this.instance.key} was not part of the approved plan. Run "cairn apply".`,
    );
  }

  /** A create is often several calls, so an object that was adopted is brought to the plan before anything uses it. */
  async #complete(object: StoredObject): Promise<void> {
    const { execution, instance, actor, change } = this;
    const { configuration } = await this.#finalPlan(undefined);
    const { action } = await propose(instance, configuration, priorOf(instance, object), {
      isHalfMade: object.adopted === "found",
    });
    if (action === "update") {
      const update = {
        ...change,
        action,
        after: unknownValue(change.after.type),
        deposeAs: undefined,
        private: undefined,
      };
      return new Write(execution, instance, update, actor).#write();
    }
    if (action === "replace" && object.adopted === "found") {
      const effects: Effect[] = [{ kind: "put", object: amended(object, { tainted: true }) }];
      actor.fail([replacementNeeded(instance.key)], { effects });
    }
    if (action === "replace") execution.walk.diagnostics.add([leftAsFound(instance.key)]);
    const effects: Effect[] = object.adopted ? [{ kind: "put", object: amended(object, { adopted: undefined }) }] : [];
    actor.send("ADOPT", { data: { action: "create" }, effects });
  }

  async #finalPlan(
    prior: RemoteObject | undefined,
  ): Promise<{ readonly configuration: Value; readonly proposal: Proposal }> {
    const { instance, change } = this;
    await instance.checkPreconditions();
    const configuration = await instance.configuration();
    if (!isWhollyKnown(configuration))
      fail("Arguments are still unknown", `${instance.key} refers to something that this run left out.`);
    const proposal = await propose(instance, configuration, prior, {
      isHalfMade: this.#current?.adopted === "found",
      plannedPrivate: change.private,
    });
    const problems = compatibilityProblems(instance.schema.block, change.after, proposal.after);
    if (proposal.action === "replace") problems.unshift("the update has become a replacement");
    if (proposal.deferred) problems.unshift("the provider has deferred it");
    if (problems.length) {
      const list = problems.map((problem) => `  ${problem}`).join("\n");
      const advice =
        "A file or another input has changed since, or the provider has a bug. Nothing was done to it; plan again.";
      fail("The change no longer fits the approved plan", `For ${instance.key}:\n${list}\n${advice}`);
    }
    return { configuration, proposal };
  }

  async #write(): Promise<void> {
    const { execution, instance, actor, change } = this;
    const action = this.#action;
    const old = action === "update" ? this.#current : undefined;
    if (action === "update" && !old)
      fail(
        "The object to update is gone",
        `Creating ${instance.key} was not part of the approved plan. Run "cairn apply".`,
      );
    const prior = old && priorOf(instance, old);
    const before = prior?.value ?? instance.nothing;
    const { configuration, proposal } = await this.#finalPlan(prior);
    refuseWinRm(instance, this.#provisioners, proposal.after);
    const final = { ...change, action, before, after: proposal.after };
    const pause = (): Promise<boolean> =>
      execution.walk.runner.pause("write", instance.taskNode("object", instance.key), { change: final });
    if (old && prior && identical(before, proposal.after)) {
      if (this.#isUnprovisioned && !(await pause())) return actor.send("SKIP");
      return this.#keep(old, prior, proposal);
    }
    if (!(await pause())) return actor.send("SKIP");

    const earlier = action === "create" ? execution.state.doubts.get(instance.key) : undefined;
    const intent = old
      ? intentFor(this.#placement, "update")
      : await createIntent(execution, instance, this.#placement, change, proposal);
    const { state, walk } = execution;
    if (earlier && !isSameCreate(state, earlier, intent))
      return dropKeyIfAbsent({ actors: walk.actors, state }, earlier) ? this.#write() : actor.send("HOLD");
    if (walk.runner.isStopping) return actor.send("SKIP");
    const updating = old && usingAlso(old, intent.dependencies);
    await execution.announce(actor, "APPLY", intent, {
      data: {
        action,
        id: idOf(before),
        firstLook: firstLookOf(intent),
        repeated: earlier && true,
        finishing: old?.adopted && true,
      },
      values: packChange(final),
      effects: updating && updating !== old ? [{ kind: "put", object: updating }] : [],
    });
    const request = {
      prior: unmarkDeep(before),
      planned: proposal.planned,
      configuration: withComputedBlocksUnset(instance.schema.block, unmarkDeep(configuration)),
      idempotencyKey: intent.idempotencyKey,
      ...instance.request,
    };
    this.#record(intent, proposal, await execution.call(instance, actor, intent, request), updating);
  }

  /** Ends an update that needs no call, since the values are the same and at most their sensitivity differs. */
  async #keep(old: StoredObject, prior: RemoteObject, { action: proposed, after }: Proposal): Promise<void> {
    const { execution, instance, actor } = this;
    // An update that has shrunk to nothing leaves the object with what it used before.
    const placement = proposed === "no-op" ? { ...old, adopted: undefined } : this.#placement;
    const isChange = proposed === "update" || this.#isUnprovisioned;
    if (isChange) execution.tally.changed++;
    const outcome = (): Payload<TransitionData["UNCHANGED"]> => ({
      data: { action: this.#action, id: isChange ? idOf(prior.value) : undefined },
      effects: this.#store(toStored(placement, instance.schema, { ...prior, value: after })),
    });
    if (this.#isUnprovisioned) return actor.send("ADOPT", outcome());
    await instance.checkPostconditions(after).catch((caught: unknown) => actor.fail(diagnosticsOf(caught), outcome()));
    actor.send("UNCHANGED", outcome());
  }

  /** An error can come with a real object, so whatever came back is kept. */
  #record(intent: Intent, proposal: Proposal, reply: ApplyReply, old: StoredObject | undefined): void {
    const { execution, instance, actor } = this;
    const { schema } = instance;
    const action = this.#action;
    const diagnostics: Diagnostic[] = instance.locate(reply);
    const isAbsent = reply.value.kind === "null" || reply.value.kind === "unknown";
    if (isAbsent && action === "create" && mayHaveTakenEffect(diagnostics))
      execution.lose(actor, intent, diagnostics, { action });
    const problems = isAbsent ? ["it returned no object"] : storageProblems(instance, reply.value);
    const known = withoutWriteOnly(schema.block, unknownAsNull(reply.value));
    const value = withSensitivity(schema.block, known, pathsMarked(proposal.after, SENSITIVE));
    if (!problems.length && !reply.legacyTypeSystem)
      problems.push(...compatibilityProblems(schema.block, proposal.after, value));
    if (problems.length && !hasErrors(diagnostics))
      diagnostics.push(instance.providerBug("inconsistent result after apply", problems));
    const failed = hasErrors(diagnostics);
    const hasProvisioners = this.#provisioners.length > 0;
    const dependencies = failed && old ? old.dependencies : this.#placement.dependencies;
    const tainted = action === "create" && (failed || hasProvisioners);
    const placement = { ...this.#placement, dependencies, tainted, adopted: failed ? old?.adopted : undefined };
    const effects = isAbsent ? [] : this.#store(toStored(placement, schema, { ...reply, value }));
    const data = { action, id: idOf(value) };
    if (failed) execution.fail(actor, intent, diagnostics, { data, effects });
    execution.walk.diagnostics.add(diagnostics);
    execution.tally[action === "create" ? "added" : "changed"]++;
    const isDone = !hasProvisioners && !this.#isUnprovisioned && !instance.resource.postconditions.length;
    actor.send(isDone ? "APPLIED" : "WRITTEN", { data, effects: [...effects, { kind: "settle", key: instance.key }] });
  }

  /**
   * The effects that store an object. They must be recorded with no wait in between, or another task could cache the
   * block's value as it was. The old object is deposed only now, so that it stays current until it has a successor.
   */
  #store(object: StoredObject): Effect[] {
    const { deposeAs } = this.change;
    const old = deposeAs && this.#current;
    this.instance.publish();
    return [
      ...(old ? [{ kind: "put", object: amended(old, { deposed: deposeAs }) } as const] : []),
      this.execution.put(object, storedValue(object, this.instance.schema.block.type)),
    ];
  }

  /**
   * The step for a node that is "written". A created object stays tainted until its provisioners have run. A failed
   * postcondition does not taint it.
   */
  async finish(): Promise<void> {
    const { execution, instance, actor } = this;
    const object =
      this.#current ?? fail("The written object is gone", `${instance.key} has left the state. Run "cairn apply".`);
    const value = storedValue(object, instance.schema.block.type);
    const data = { action: this.#action, id: idOf(value) };
    if (!(await execution.provision(instance, actor, this.#provisioners, value, object))) return actor.send("SKIP");
    const whole = amended(object, { tainted: false, provisioned: undefined });
    const effects: Effect[] =
      object.tainted || object.provisioned !== undefined ? [{ kind: "put", object: whole }] : [];
    await instance.checkPostconditions(value).catch((caught: unknown) => {
      execution.fail(actor, intentFor(object, "provision"), diagnosticsOf(caught), { data, effects });
    });
    actor.send("APPLIED", { data, effects });
  }
}
