import { hasTag } from "../../../machines/charts.js";
import { blockOf, formatInstance } from "../../config/address-text.js";
import { comesBefore, type Invocation } from "../../plan/invocation.js";
import { ProviderLost, type ProviderReply } from "../../providers/provider.js";
import { withoutWriteOnly } from "../../providers/schema-paths.js";
import { withBlocks } from "../../state/block-lists.js";
import { objectKey } from "../../state/object.js";
import { discharged, type Effect, owing, type State } from "../../state/state.js";
import { type Diagnostic, DiagnosticError, diagnosticsOf, fail, hasErrors } from "../../syntax/diagnostic.js";
import { unmarkDeep } from "../../values/construct.js";
import { pathsMarked } from "../../values/marks.js";
import { SENSITIVE, type Value } from "../../values/value.js";
import type { Instance, ObjectAccess } from "../resources/instance.js";
import { accessTo } from "../resources/stored-objects.js";
import { amended, packInvocation, withSensitivity } from "../resources/stored-values.js";
import { FAILED, SUCCEEDED, type Task, type TaskOutcome } from "../scheduling/task.js";
import { type Actors, type NodeActor, RecordedFailure, recordable } from "../walk/actors.js";
import type { Execution } from "./execution.js";
import { finalArguments } from "./invocation-arguments.js";

export const isInvoked = (actors: Actors, invocation: Invocation): boolean =>
  hasTag(actors.find(objectKey(invocation))?.state, "done");

/** The same for rebuilt actors: one in doubt that a person has since said to have run is no longer owed. */
export const hasRun = (actors: Actors, { owed }: State, invocation: Invocation): boolean =>
  isInvoked(actors, invocation) ||
  (hasTag(actors.find(objectKey(invocation))?.state, "open") && !owed.has(objectKey(invocation)));

/** One invocation of an approved plan, from wherever an earlier run has left it. */
export class Invoker {
  readonly #node: string;
  readonly #access: ObjectAccess;
  readonly #actor: NodeActor<"action">;

  constructor(
    private readonly execution: Execution,
    private readonly invocation: Invocation,
    /** By node: the instances that are to be written. It fills as blocks are expanded. */
    private readonly instances: ReadonlyMap<string, Instance>,
  ) {
    this.#node = objectKey(invocation);
    this.#access = accessTo(execution.walk, invocation);
    this.#actor = execution.walk.actors.at(this.#node, "action", formatInstance(invocation.address));
  }

  /** Takes the steps that come before the walk. A doubt that has been settled since has left the action owed, or not. */
  prepare(): void {
    const { execution, invocation } = this;
    const actor = this.#actor;
    const { doubts, owed } = execution.state;
    if (actor.state === "pending")
      actor.send("LOAD", { data: { action: "invoke", owed: invocation.isOwed }, values: packInvocation(invocation) });
    if (actor.state === "invoking") actor.send("LOST", { data: { action: "invoke" } });
    if (actor.state === "inDoubt" && !doubts.has(this.#node) && !owed.has(this.#node))
      actor.send("CONFIRM", { effects: this.#tainting(false) });
    if (actor.can("RETRY") && !(actor.state === "inDoubt" && doubts.has(this.#node))) actor.send("RETRY");
    if (actor.state === "planned" && doubts.has(this.#node)) actor.send("HOLD", { effects: [owing(invocation)] });
    actor.rest();
  }

  /** `heldObjects` are in doubt, so that nothing is done to them. */
  task(heldObjects: ReadonlySet<string>): Task {
    return this.execution.walk.runner.task(this.#access.taskNode("action", this.#node), async () => {
      if (this.#actor.state === "inDoubt") return FAILED;
      const caller = this.invocation.occasion?.caller;
      const held = caller && [objectKey(caller), formatInstance(caller.address)].find((key) => heldObjects.has(key));
      if (held === undefined || !comesBefore(this.invocation)) return this.#carryOut();
      this.#actor.send("SKIP", { data: { blockedBy: held } });
      return FAILED;
    });
  }

  async #carryOut(): Promise<TaskOutcome> {
    const { execution, invocation } = this;
    const { walk } = execution;
    const access = this.#access;
    const final = await finalArguments(execution, access, invocation, this.instances);
    const configuration = unmarkDeep(final);
    if (access.accept(await access.connection.provider.planAction(invocation.address.type, configuration)).deferred)
      fail(
        "The provider cannot run the action yet",
        `It says that something which ${this.#node} needs is missing. Once that exists, run "cairn resume".`,
      );
    const { block } = access.schema;
    const sensitivePaths = pathsMarked(invocation.configuration, SENSITIVE);
    const shown = withSensitivity(block, withoutWriteOnly(block, final), sensitivePaths);
    const details = { invocation: { ...invocation, configuration: shown } };
    if (!(await walk.runner.pause("write", access.taskNode("action", this.#node), details))) {
      this.#actor.send("SKIP");
      return FAILED;
    }
    await this.#announce(shown);
    this.#record(access.locate(await this.#call(configuration)));
    return SUCCEEDED;
  }

  /** Until its doubt is settled, nothing that the action may be working on is deleted. */
  async #announce(configuration: Value): Promise<void> {
    const { execution, invocation } = this;
    const { address, occasion, provider, trigger } = invocation;
    const above = execution.walk.context.ancestry.resourcesAbove(blockOf(address));
    const dependencies = withBlocks(above, occasion ? [blockOf(occasion.caller.address)] : []);
    const intent = { action: "invoke", address, occasion, provider, dependencies, createBeforeDestroy: false } as const;
    const place = trigger && { block: trigger.block, position: trigger.position };
    // After a failure the rest of the row was given up. With this new attempt it is owed again.
    const rest = this.#restOfRow().filter((it) => !execution.state.owed.has(objectKey(it)));
    const effects = [...[invocation, ...rest].map(owing), execution.doubtAbout(intent)];
    this.#actor.send("INVOKE", {
      data: { action: "invoke", trigger: place },
      values: packInvocation({ configuration }),
      effects,
    });
    await execution.untilDurable(this.#node).catch((caught: unknown) => this.#failUnsent(diagnosticsOf(caught)));
  }

  async #call(configuration: Value): Promise<ProviderReply> {
    const { invocation } = this;
    const { options, secrets } = this.execution.walk.context;
    const say = (message: string): void => options.onActionProgress?.(this.#node, secrets.mask(message));
    try {
      const reply = await this.#access.connection.provider.invoke(invocation.address.type, configuration, say);
      // An action that is told to stop reports an error, however far it has come.
      if (options.forceSignal?.aborted && hasErrors(reply.diagnostics ?? []))
        throw new DiagnosticError(this.#access.locate(reply));
      return reply;
    } catch (caught) {
      if (caught instanceof ProviderLost && !caught.sent) this.#failUnsent(caught.diagnostics);
      const errors = caught instanceof DiagnosticError ? caught.diagnostics : undefined;
      this.#actor.send("LOST", { data: { action: "invoke", errors: errors && recordable(errors) } });
      throw errors ? new RecordedFailure(errors) : caught;
    }
  }

  /** The provider has certainly not heard of it, so it stays owed. */
  #failUnsent(errors: readonly Diagnostic[]): never {
    return this.#actor.fail(errors, { data: { action: "invoke" }, effects: [{ kind: "settle", key: this.#node }] });
  }

  #record(diagnostics: readonly Diagnostic[]): void {
    const { execution, invocation } = this;
    const { trigger } = invocation;
    const effects: Effect[] = [{ kind: "settle", key: this.#node }, discharged(invocation)];
    const data = { action: "invoke" } as const;
    const hasFailed = hasErrors(diagnostics);
    if (hasFailed && trigger?.onFailure !== "continue") {
      // As in Terraform, a failure that has been reported ends the row for every later plan. A resume still finishes it.
      const rest = this.#restOfRow().map(discharged);
      this.#actor.fail(diagnostics, { data, effects: [...effects, ...rest, ...this.#tainting(true)] });
    }
    execution.walk.diagnostics.add(diagnostics.map((it) => ({ ...it, severity: "warning", address: this.#node })));
    execution.tally.invoked = (execution.tally.invoked ?? 0) + 1;
    const errors = hasFailed ? recordable(diagnostics) : undefined;
    this.#actor.send("INVOKED", { data: { ...data, errors }, effects: [...effects, ...this.#tainting(false)] });
  }

  /** The `after_` actions of the same change that come later than this one, if it is one of them. */
  #restOfRow(): readonly Invocation[] {
    const { execution, invocation } = this;
    const row =
      invocation.trigger && !comesBefore(invocation) ? execution.invocationsAfter(invocation.trigger.operation) : [];
    return row.slice(row.indexOf(invocation) + 1);
  }

  /** Under `on_failure = taint` a new object is tainted for as long as the action has failed and not succeeded. */
  #tainting(tainted: boolean): Effect[] {
    const { trigger, occasion } = this.invocation;
    const isAtStake = trigger?.onFailure === "taint" && occasion?.event === "after_create";
    const object = isAtStake ? this.execution.state.objects.get(objectKey(occasion.caller)) : undefined;
    return object && object.tainted !== tainted ? [{ kind: "put", object: amended(object, { tainted }) }] : [];
  }
}
