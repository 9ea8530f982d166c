import type { Declaration } from "../../graph/declaration.js";
import { Digraph } from "../../graph/digraph.js";
import type { Isolation } from "../../graph/isolation.js";
import { keyedEdgesOf } from "../../graph/keyed-edges.js";
import { ModuleCopies } from "../../graph/module-copies.js";
import type { RecordedGraph } from "../../records/event-data.js";
import { moduleOfPath } from "../../records/node-id.js";
import type { Evaluator } from "../modules/evaluator.js";
import type { ModuleInstance } from "../modules/module-instance.js";
import { SUCCEEDED, type Task, type TaskGraph } from "../scheduling/task.js";
import { type DivisibleTask, instancesIn, isDivisible, type Share, WHOLE } from "./shares.js";

/** What is left of a declaration's work once each instance of its module has had its share. */
const REST: Share = { instances: [], isLast: true };

/**
 * A walk's tasks, divided among the instances of each repeated module call, so that none of them waits for another.
 * The journal still has one node for a declaration, which ends after all its shares.
 */
export class DividedGraph {
  readonly recorded: RecordedGraph;
  /** The graph with which the walk starts. The task of each repeated call adds the copies for its instances. */
  readonly start: TaskGraph;
  readonly #copies: ModuleCopies;

  constructor(
    private readonly whole: TaskGraph,
    /** By node. */
    private readonly declared: ReadonlyMap<string, Declaration>,
    isolation: Isolation,
    private readonly evaluator: Evaluator,
  ) {
    const { nodes, waitsFor, tasks } = whole;
    const perInstance: Record<string, number[]> = {};
    const startingTasks = nodes.map((node, position) => {
      const [declaration, task] = [declared.get(node), tasks[position]];
      if (!declaration || (task && !isDivisible(task))) return task;
      const call = isolation.callAround(declaration.module);
      if (call === undefined) return task && this.#growing(task, declaration, WHOLE);
      perInstance[call] ??= [];
      perInstance[call].push(position);
      return task?.taskFor(REST);
    });
    const isDivided = Object.keys(perInstance).length > 0;
    // A plan asks what is pending or deferred in a whole block, so there a reference waits for every instance.
    const keyed = isDivided && evaluator.policy.isApplying ? keyedEdgesOf(whole, declared, isolation) : [];
    this.recorded = { nodes, waitsFor, ...(isDivided && { perInstance }), ...(keyed.length > 0 && { keyed }) };
    this.#copies = new ModuleCopies(this.recorded);
    this.start = { ...whole, waitsFor: this.#copies.waitsFor, tasks: startingTasks };
  }

  /** A call's task also adds the copies for the instances that it finds. */
  #growing(task: Task, declaration: Declaration, share: Share): Task {
    if (declaration.kind !== "call") return task;
    const run: Task["run"] = async () => {
      const outcome = await task.run();
      if (outcome.kind !== "succeeded") return outcome;
      const callers = instancesIn(share, this.evaluator, declaration.module);
      return { kind: "grew", parts: [], additions: this.#copiesFor(callers, declaration.call.name) };
    };
    return { ...task, run };
  }

  #copiesFor(callers: readonly ModuleInstance[], call: string): TaskGraph {
    const graph = new Digraph();
    const tasks: (Task | undefined)[] = [];
    const ranks: number[] = [];
    const instancesOf = ({ calls }: ModuleInstance): ModuleInstance[] => [
      ...(calls.get(call)?.instances.values() ?? []),
    ];
    for (const instance of callers.flatMap(instancesOf)) {
      for (const { name, position, isOwn } of this.#copies.addCopy(graph, instance.address)) {
        const [copy, task] = [graph.add(name), this.whole.tasks[position]];
        ranks[copy] = this.whole.ranks[position] ?? 0;
        if (isOwn && task && isDivisible(task)) tasks[copy] = { node: task.node, run: () => this.#run(task, instance) };
      }
    }
    for (const caller of callers) {
      const addresses = instancesOf(caller).map(({ address }) => address);
      this.#copies.linkByKey(graph, caller.address, call, addresses);
    }
    return { nodes: graph.nodes, waitsFor: graph.waitsFor, tasks, ranks };
  }

  /** The declaration may lie further in, below calls that have one instance, and those are expanded only by now. */
  #run(task: DivisibleTask, holder: ModuleInstance): ReturnType<Task["run"]> {
    const declaration = this.declared.get(task.node);
    const instance = declaration && holder.find(moduleOfPath(declaration.module.path.slice(holder.address.length)));
    if (!instance) throw new Error(`${task.node} has no module instance in ${holder.prefix}`);
    if (instance.isOverridden) return Promise.resolve(SUCCEEDED);
    const share: Share = { instances: [instance], isLast: false };
    return this.#growing(task.taskFor(share), declaration, share).run();
  }
}
