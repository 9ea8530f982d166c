import type { ChartName } from "../../../machines/charts.js";
import type { InstanceAddress, ModuleAddress, ProviderAddress } from "../../config/address.js";
import { formatInstance } from "../../config/address-text.js";
import type { Parallelism } from "../../records/event-data.js";
import { type Diagnostic, diagnosticsOf } from "../../syntax/diagnostic.js";
import { refusal } from "../../syntax/refusal.js";
import type { Range } from "../../syntax/source.js";
import { HEAP_IS_FULL, heapWording } from "../../values/heap.js";
import { hasFilledHeap, spend } from "../../values/meter.js";
import type { WalkDiagnostics } from "../modules/walk-diagnostics.js";
import { Scheduler } from "../scheduling/scheduler.js";
import { DEFAULT_WIDTH } from "../scheduling/slots.js";
import { FAILED, SUCCEEDED, type Task, type TaskGraph, type TaskOutcome } from "../scheduling/task.js";
import { type Actors, type NodeActor, RecordedFailure, recordable } from "./actors.js";
import type { CommandContext } from "./command-context.js";
import { withHeartbeat } from "./heartbeat.js";
import { type PausePoint, Pauses, type WalkFindings } from "./pauses.js";
import type { WalkPolicy } from "./policy.js";
import type { Share } from "./shares.js";

/** What a task leaves in memory besides its values, as the extent of a value that would take as much. */
const EXTENT_OF_A_TASK = 20;

/** The node that a task works on. */
export interface TaskNode<Chart extends ChartName = ChartName> {
  readonly node: string;
  readonly chart: Chart;
  /** Absent where the node is a declaration. */
  readonly address?: InstanceAddress;
  /** Where errors that have no place of their own point. */
  readonly range?: Range;
  readonly cost?: number;
  /** The configuration that its calls go to. */
  readonly provider?: ProviderAddress;
  /** The check block that holds it. Its errors then count as that block's warnings. */
  readonly check?: string;
  /** For a named value: the module instance that it is being evaluated in. */
  readonly module?: () => ModuleAddress;
  /** For a declaration. Only its last share has a span. */
  readonly share?: Share;
}

export interface RunnerParts {
  readonly context: CommandContext;
  readonly policy: WalkPolicy;
  readonly actors: Actors;
  readonly diagnostics: WalkDiagnostics;
  readonly findings: WalkFindings;
}

/** Runs the tasks of one walk, each with its node's actor, so that every error and every skip is a transition. */
export class TaskRunner {
  readonly parallelism: Parallelism;
  readonly #scheduler: Scheduler;
  readonly #pauses: Pauses;
  #isHalted = false;

  constructor(private readonly parts: RunnerParts) {
    const { context, policy, findings } = parts;
    const { clock, options } = context;
    this.parallelism = options.parallelism ?? DEFAULT_WIDTH;
    this.#scheduler = new Scheduler({
      clock,
      parallelism: this.parallelism === "auto" ? DEFAULT_WIDTH : this.parallelism,
      isStopping: () => this.isStopping,
    });
    this.#pauses = new Pauses({
      pause: policy.recordedAs && options.pause,
      findings,
      clock,
      hasReadyTasks: () => this.#scheduler.isStandingBack,
    });
  }

  get isStopping(): boolean {
    return this.#isHalted || this.parts.context.options.signal?.aborted === true;
  }

  /** Nothing new starts. */
  halt(): void {
    this.#isHalted = true;
  }

  run(graph: TaskGraph): Promise<void> {
    const { context, actors } = this.parts;
    // A debugger may hold a walk for any time, and that is no wait for calls.
    if (context.options.pause || !actors.log) return this.#scheduler.run(graph);
    return withHeartbeat(context.clock, actors.log, "calls", () => this.#scheduler.run(graph));
  }

  /** Lets a debugger hold the node. Resolves to whether the node may go on. */
  async pause(
    kind: PausePoint["kind"],
    { node, address, module }: TaskNode,
    details?: Pick<PausePoint, "change" | "invocation" | "diagnostics">,
  ): Promise<boolean> {
    await this.#pauses.hold({ kind, node, address, module: module?.(), ...details });
    return !this.isStopping;
  }

  /** `work` reports a user's mistake or a provider's failure by throwing a DiagnosticError. */
  task<Chart extends ChartName>(
    taskNode: TaskNode<Chart>,
    work: (actor: NodeActor<Chart>) => Promise<TaskOutcome>,
  ): Task {
    const { node, chart, address, cost, provider, share } = taskNode;
    const actorOf = (): NodeActor<Chart> => this.parts.actors.at(node, chart, address && formatInstance(address));
    const perform = async (actor: NodeActor<Chart>): Promise<TaskOutcome> => {
      this.#pauses.taskStarted();
      try {
        return await work(actor);
      } catch (caught) {
        return await this.#fail(taskNode, actor, caught);
      } finally {
        this.#haltIfHeapIsFull();
        this.#pauses.taskEnded();
        actor.rest();
      }
    };
    return {
      node,
      cost,
      limit:
        provider &&
        this.parts.context.paces?.limitOn({ configuration: provider }, this.parts.policy.onlyReads === true),
      run: () => (share?.isLast === false ? perform(actorOf()) : this.#inSpan(actorOf(), perform)),
      skip: (blockedBy) => {
        const actor: NodeActor = actorOf();
        // An operation that is in doubt stays so.
        if (actor.can("SKIP")) actor.send("SKIP", { data: { blockedBy } });
        actor.rest();
        void this.#inSpan(actor, async () => FAILED);
      },
    };
  }

  /** The walk then ends as after an interrupt: calls under way are finished and recorded, and a resume does the rest. */
  #haltIfHeapIsFull(): void {
    spend(EXTENT_OF_A_TASK);
    if (this.#isHalted || !hasFilledHeap()) return;
    this.parts.diagnostics.add([refusal(heapWording())]);
    this.halt();
  }

  #inSpan<Actor extends NodeActor>(actor: Actor, work: (actor: Actor) => Promise<TaskOutcome>): Promise<TaskOutcome> {
    const { context, policy } = this.parts;
    const phase = policy.tracedAs ?? policy.recordedAs;
    return phase && context.nodeSpans ? context.nodeSpans.around(phase, actor, () => work(actor)) : work(actor);
  }

  async #fail(taskNode: TaskNode, actor: NodeActor, caught: unknown): Promise<TaskOutcome> {
    const { policy, diagnostics } = this.parts;
    const errors = diagnostics.concealed(diagnosticsOf(caught).map((found) => this.#placed(found, taskNode)));
    const isAdvisory = taskNode.check !== undefined;
    if (isAdvisory) diagnostics.checkWarnings.push(...errors);
    else diagnostics.add(errors);
    // In an apply, a failure holds up only what depends on it, unless the rest would have no room either.
    const stopsAll = ({ isLimit, summary }: Diagnostic): boolean | undefined =>
      policy.isApplying ? summary === HEAP_IS_FULL : isLimit;
    if (!isAdvisory && errors.some(stopsAll)) this.halt();
    if (!(caught instanceof RecordedFailure))
      actor.send("FAIL", { data: { errors: recordable(errors), onlyWarns: isAdvisory || undefined } });
    if (isAdvisory || policy.errorStops !== "dependents") return SUCCEEDED;
    await this.pause("failure", taskNode, { diagnostics: errors });
    return FAILED;
  }

  #placed(diagnostic: Diagnostic, { address, range, check }: TaskNode): Diagnostic {
    // An instance that stands for every input has no address that a user could look up.
    const instance = address && !this.parts.policy.isForAnyInput ? formatInstance(address) : undefined;
    return {
      ...diagnostic,
      ...(check !== undefined && { severity: "warning", failedCondition: check }),
      range: diagnostic.range ?? range,
      address: diagnostic.address ?? instance,
    };
  }
}
