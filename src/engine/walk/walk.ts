import type { InstanceAddress } from "../../config/address.js";
import { linkSoftEdges } from "../../graph/digraph.js";
import type { WalkGraph } from "../../graph/walk-graph.js";
import type { Value } from "../../values/value.js";
import { Connections } from "../connections/connections.js";
import { Evaluator } from "../modules/evaluator.js";
import { WalkDiagnostics } from "../modules/walk-diagnostics.js";
import type { Task } from "../scheduling/task.js";
import { taskGraphOf } from "../scheduling/task-graph.js";
import type { Actors } from "./actors.js";
import type { CommandContext } from "./command-context.js";
import { DividedGraph } from "./divided-graph.js";
import type { WalkPolicy } from "./policy.js";
import { TaskRunner } from "./runner.js";

/** One pass over a graph. It puts together the parts that the tasks of that pass share. */
export class Walk {
  readonly diagnostics: WalkDiagnostics;
  readonly evaluator: Evaluator;
  readonly connections: Connections;
  readonly runner: TaskRunner;
  readonly #endings: (() => Promise<void>)[] = [];

  constructor(
    readonly context: CommandContext,
    readonly policy: WalkPolicy,
    readonly actors: Actors,
  ) {
    actors.secrets = context.secrets;
    this.diagnostics = new WalkDiagnostics(context.secrets, (node) => this.evaluator.instancesOf(node));
    this.evaluator = new Evaluator(context, policy, this.diagnostics);
    this.connections = new Connections(context.mocks, context.intercept);
    const findings = { root: this.evaluator.root, foundObject: this.#foundObject.bind(this) };
    this.runner = new TaskRunner({ context, policy, actors, diagnostics: this.diagnostics, findings });
  }

  /** Has `work` done after the last task, while the providers still run. */
  beforeEnd(work: () => Promise<void>): void {
    this.#endings.push(work);
  }

  /** Records the graph, runs its tasks, and ends the providers that they have configured. */
  async run({ graph, edges, declared }: WalkGraph, tasks: readonly Task[]): Promise<void> {
    const { context, policy, actors, evaluator } = this;
    linkSoftEdges(graph, edges);
    const whole = taskGraphOf(graph, tasks);
    const { recorded, start } = policy.runsInstancesApart
      ? new DividedGraph(whole, declared, context.ancestry.isolation, evaluator)
      : { recorded: { nodes: graph.nodes, waitsFor: graph.waitsFor }, start: whole };
    if (policy.recordedAs)
      actors.startWalk({ phase: policy.recordedAs, parallelism: this.runner.parallelism }, recorded);
    try {
      await this.runner.run(start);
    } finally {
      await Promise.allSettled(this.#endings.map((work) => work()));
      if (policy.providers === "configured" && !policy.isInner) await context.providers.endClaimed();
      if (policy.recordedAs) context.paces?.report(policy.onlyReads === true);
      if (policy.recordedAs === "plan" || policy.recordedAs === "apply") context.onWalked?.(evaluator);
      for (const node of this.connections.names) actors.at(node, "provider").send("STOP");
    }
  }

  /** A destroy keeps deleted objects in sight for the providers that they configure, so an apply asks the state. */
  #foundObject(address: InstanceAddress): Value | undefined {
    const { isApplying, storedValue } = this.policy;
    return isApplying && address.mode === "managed" ? storedValue?.(address) : this.evaluator.valueAt(address);
  }
}
