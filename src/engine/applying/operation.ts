import { hasTag } from "../../../machines/charts.js";
import { blockOf, formatInstance } from "../../config/address-text.js";
import { type ChangeOperation, type Operation, providerCalledBy } from "../../graph/operations.js";
import type { ResourceChange } from "../../plan/plan.js";
import { objectKey } from "../../state/object.js";
import type { Effect } from "../../state/state.js";
import { fail } from "../../syntax/diagnostic.js";
import { doubtActor, readJob } from "../recovery/doubt-jobs.js";
import { forcingPaths } from "../resources/change-facts.js";
import { FormerProviders } from "../resources/former-providers.js";
import type { Instance, ObjectAccess } from "../resources/instance.js";
import { provisionersOf } from "../resources/provisioners.js";
import { accessTo } from "../resources/stored-objects.js";
import { packChange } from "../resources/stored-values.js";
import { FAILED, SUCCEEDED, type Task, type TaskOutcome } from "../scheduling/task.js";
import type { Actors, NodeActor } from "../walk/actors.js";
import type { Walk } from "../walk/walk.js";
import { applyDelete } from "./delete.js";
import type { Execution } from "./execution.js";
import { applyRead } from "./read.js";
import { NEXT_STEP, type PreparingStep, type WorkingStep } from "./steps.js";
import { Write } from "./write.js";

type OperationActor = NodeActor<"object" | "data">;

/** Each step leaves the actor in another state, or throws. Only a write has something to finish. */
type Work = Partial<Record<WorkingStep, () => Promise<void>>>;

export const isFinished = (actors: Actors, { node }: Operation): boolean => hasTag(actors.find(node)?.state, "done");

const removalOf = (operation: Operation): Effect => ({ kind: "remove", key: objectKey(operation) });

const PREPARATIONS: Record<PreparingStep, (actor: OperationActor, change: ResourceChange) => void> = {
  load(actor, change) {
    const { action, reason, container } = change;
    const data = { action, reason, forcedBy: forcingPaths(change), container };
    actor.send("LOAD", { data, values: packChange(change) });
  },
  declareLost: (actor) => actor.send("LOST"),
  abandon: (actor) => actor.send("SKIP"),
  retry: (actor) => actor.send("RETRY"),
};

/** A data source leaves the state in a destroy. */
function dropTask({ runner }: Walk, operation: Operation): Task {
  const { node, address } = operation;
  const { run } = runner.task({ node, chart: "data", address }, async (actor) => {
    actor.send("FORGET", { effects: [removalOf(operation)] });
    return SUCCEEDED;
  });
  // It records no skip, since it has no planned change that a resume could retry.
  return { node, run };
}

/** Turns the operations of one round into tasks. `steps.ts` says what each does next. */
export class OperationTasks {
  /** The objects whose doubts wait for an answer. Nothing is done to them. */
  readonly heldKeys: ReadonlySet<string>;
  readonly #formerProviders: FormerProviders;
  /** One for each former provider that a delete goes through. */
  readonly closingTasks: readonly Task[];

  constructor(
    private readonly execution: Execution,
    operations: readonly Operation[],
    /** By node. It fills as blocks are expanded. */
    private readonly instances: ReadonlyMap<string, Instance>,
  ) {
    this.heldKeys = new Set(operations.filter(({ kind }) => kind === "hold").map(objectKey));
    const { formerSources = [] } = execution.plan;
    this.#formerProviders = new FormerProviders(
      execution.walk,
      (blocks, provider) => {
        const own = formerSources.filter(({ onlyFor }) => onlyFor === provider);
        return own.length
          ? own
          : formerSources.filter(({ address, onlyFor }) => !onlyFor && blocks.has(blockOf(address)));
      },
      false,
    );
    const routed = operations.flatMap((it) =>
      it.change && providerCalledBy(it) === "former" ? [[it.provider, it.change.provider] as const] : [],
    );
    this.closingTasks = [...new Map(routed).values()].map((provider) => this.#formerProviders.closingTask(provider));
  }

  /** Takes the steps that come before the walk, and gives the task that takes the others. */
  prepare(operation: Operation): Task {
    const { execution } = this;
    switch (operation.kind) {
      case "write":
        return this.#changeTask(
          operation,
          "object",
          (actor) => new Write(execution, this.#instanceOf(operation), operation.change, actor),
        );
      case "read":
        return this.#changeTask(operation, "data", (actor) => ({
          carryOut: () => applyRead(execution, this.#instanceOf(operation), actor),
        }));
      case "delete":
        return this.#changeTask(operation, "object", (actor, access) => ({
          carryOut: () => applyDelete(execution, access, operation, actor),
        }));
      case "forget":
        return this.#changeTask(operation, "object", (actor) => ({
          async carryOut() {
            actor.send("FORGET", { effects: [removalOf(operation)] });
            execution.tally.forgotten++;
          },
        }));
      case "drop":
        return dropTask(execution.walk, operation);
      case "hold":
        return { node: operation.node, run: async () => FAILED };
    }
  }

  #isHeld(operation: ChangeOperation): boolean {
    const keys = this.heldKeys;
    return keys.size > 0 && (keys.has(objectKey(operation)) || keys.has(objectKey(operation.change)));
  }

  #takePreparingSteps(operation: ChangeOperation, actor: OperationActor): void {
    for (let step = NEXT_STEP[actor.state]; step.when === "before the walk"; step = NEXT_STEP[actor.state]) {
      if (actor.state === "inDoubt" && this.#isHeld(operation)) break;
      PREPARATIONS[step.name](actor, operation.change);
    }
    actor.rest();
  }

  #changeTask<Chart extends "object" | "data">(
    operation: ChangeOperation,
    chart: Chart,
    workOf: (actor: NodeActor<Chart>, access: ObjectAccess) => Work,
  ): Task {
    const { walk, durations } = this.execution;
    const { node, kind, address, change } = operation;
    this.#takePreparingSteps(operation, walk.actors.at<"object" | "data">(node, chart, formatInstance(address)));
    const access = accessTo(walk, change);
    const called = providerCalledBy(operation);
    const cost = called && durations.estimate(operation);
    const task = walk.runner.task({ ...access.taskNode(chart, node), cost }, (actor) =>
      this.#takeWorkingSteps(operation, access, actor, (reached) => workOf(actor, reached)),
    );
    if (called === "former") return task;
    // Provisioners run one to a slot, so an object that has some joins no batch.
    if (kind === "read" || provisionersOf(access, kind === "delete" ? "destroy" : "create").length) return task;
    return { ...task, batch: () => walk.connections.find(access.connectionRequest)?.batcherOf(address.type) };
  }

  async #takeWorkingSteps(
    operation: ChangeOperation,
    own: ObjectAccess,
    actor: OperationActor,
    workOf: (access: ObjectAccess) => Work,
  ): Promise<TaskOutcome> {
    const { state, walk } = this.execution;
    if (this.#isHeld(operation)) {
      if (actor.state !== "inDoubt") actor.send("HOLD");
      return FAILED;
    }
    const called = providerCalledBy(operation);
    const access = called === "former" ? await this.#formerProviders.accessTo(own) : own;
    // A doubt that is not held is about the very write that this operation repeats.
    const doubt = state.doubts.get(objectKey(operation));
    if (called && doubt && doubt.action !== "create")
      await readJob(state, doubt).run(access, doubtActor(walk.actors, doubt));
    const work = workOf(access);
    for (let step = NEXT_STEP[actor.state]; step.when === "in its task"; step = NEXT_STEP[actor.state]) {
      const before = actor.state;
      await work[step.name]?.();
      if (actor.state === before) throw new Error(`${operation.node} is still ${before} after ${step.name}`);
    }
    return hasTag(actor.state, "done") ? SUCCEEDED : FAILED;
  }

  #instanceOf({ node }: Operation): Instance {
    return (
      this.instances.get(node) ??
      fail("The change no longer fits the approved plan", `Its block has no instance ${node} any more. Plan again.`)
    );
  }
}
