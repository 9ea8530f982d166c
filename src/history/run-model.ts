import type { Journal } from "../../journal/journal.js";
import { type ChartName, type NodeState, OUTLIVES_WALK, type TransitionName } from "../../machines/charts.js";
import type { Action } from "../plan/plan.js";
import type { RecordedGraph, WalkPhase } from "../records/event-data.js";
import { isTransition, lastEvent, type RecordedEvent, readEvents, type Transition } from "../records/events.js";
import { isDoubtNode } from "../records/node-id.js";
import { stateAfterKill } from "./node-states.js";

/** Where one node stands in its round. */
export interface NodeStatus {
  readonly node: string;
  readonly chart: ChartName;
  readonly state: NodeState;
  readonly lastTransition: TransitionName;
  /** What the plan has for the node, and the `seq` that recorded it. Both nodes of a replacement have the replacement. */
  readonly plan?: { readonly action: Action | "invoke"; readonly seq: number; readonly notRefreshed?: boolean };
  /** The last action that a transition named. Once a replacement is at work, this is the node's own half of it. */
  readonly action?: Action | "invoke";
  /** The `seq` of the last transition that recorded the object's "before" and "after". */
  readonly changeSeq?: number;
  /** It has failed as a `check` block or its own data source does: the run goes on, and no resume is needed for it. */
  readonly onlyWarns?: boolean;
}

/** The model changes each status in place, since a large run has tens of thousands of transitions. */
type WritableStatus = { -readonly [Field in keyof NodeStatus]: NodeStatus[Field] };

/** A node for which the plan has work. */
export type OperationStatus = NodeStatus & Required<Pick<NodeStatus, "plan">>;

/** One walk of a run. Its graph may be large, so it is read on first use. */
export class RecordedWalk {
  readonly phase: WalkPhase;
  #graph?: RecordedGraph;

  constructor(
    private readonly journal: Journal,
    private readonly event: RecordedEvent<"walk.started">,
    readonly round: number,
  ) {
    this.phase = event.data.phase;
  }

  get graph(): RecordedGraph {
    const graph: RecordedGraph = this.#graph ?? JSON.parse(this.journal.value(this.event.values?.graph ?? ""));
    this.#graph = graph;
    return graph;
  }
}

/**
 * The events that a resume inherits from these runs, or only those about one address. A round that was never approved
 * did nothing and is left out, so the events lead to where the last approved round stopped.
 */
export function* eventsToRebuild(journal: Journal, runs: readonly string[], address?: string): Iterable<RecordedEvent> {
  for (const run of runs) {
    const round = lastEvent(journal, { run, name: "round.started" });
    const isApproved = !round || (lastEvent(journal, { run, name: "plan.approved" })?.seq ?? 0) > round.seq;
    yield* readEvents(journal, { run, address, until: isApproved ? undefined : round.seq - 1 });
  }
}

/**
 * An operation lasts from its plan to its outcome. Values, providers and ephemeral resources last for one walk, and so
 * does each attempt to settle a doubt, since an object may be in doubt again and again.
 */
export const outlivesWalk = ({ node, chart }: Pick<NodeStatus, "node" | "chart">): boolean =>
  OUTLIVES_WALK[chart] && !isDoubtNode(node);

/** Only a deferred operation goes on into the next round. */
export const outlivesRound = (status: Pick<NodeStatus, "node" | "chart" | "state">): boolean =>
  status.state === "deferred" && outlivesWalk(status);

/**
 * Where every node of a run stands: the one fold that `status`, the debugger and the page read.
 *
 * It holds the nodes that the engine has actors for at the same event, in the same states, and runs no chart to know
 * that. A round keeps only the deferred operations of the round before it, and a walk only the operations of the walk
 * before it. A resume goes on from `eventsToRebuild`.
 *
 * It is ahead of the engine in one thing: a killed run's writes in flight are in doubt at once, whereas their actors
 * hear of that only when a resume takes them up.
 */
export class RunModel {
  /** The run's current walk, or its last one. */
  walk?: RecordedWalk;
  /** What `plantimestamp()` gives in the current round. */
  planTime?: number;
  #round = 1;
  readonly #nodes = new Map<string, WritableStatus>();

  private constructor(private readonly journal: Journal) {}

  /** Where these runs left their last approved round, as far as they have come. With no runs, an empty model. */
  static after(journal: Journal, runs: readonly string[]): RunModel {
    const model = new RunModel(journal);
    for (const event of eventsToRebuild(journal, runs)) model.take(event);
    return model;
  }

  /** What a run begins with: the operations of the runs that it resumes, if it resumes any. */
  static atStartOf(journal: Journal, { resumes = [] }: { readonly resumes?: readonly string[] }): RunModel {
    const model = RunModel.after(journal, resumes);
    model.#startRun();
    return model;
  }

  copy(): RunModel {
    const copy = new RunModel(this.journal);
    copy.walk = this.walk;
    copy.planTime = this.planTime;
    copy.#round = this.#round;
    for (const [node, status] of this.#nodes) copy.#nodes.set(node, { ...status });
    return copy;
  }

  /** Absent for a node that has had no transition yet. */
  find(node: string): NodeStatus | undefined {
    return this.#nodes.get(node);
  }

  /** The state of any node of the walk. A doubt is open before its first transition, since an earlier run left it. */
  stateOf(node: string): NodeState {
    return this.#nodes.get(node)?.state ?? (isDoubtNode(node) ? "inDoubt" : "pending");
  }

  /** The last transition that recorded a node's "before" and "after". It is read when asked for, which keeps the model small. */
  changeOf(node: string): RecordedEvent | undefined {
    const seq = this.#nodes.get(node)?.changeSeq;
    return seq === undefined ? undefined : lastEvent(this.journal, { after: seq - 1, until: seq });
  }

  /** The nodes that have had a transition, in the order of their first. */
  nodes(): NodeStatus[] {
    return [...this.#nodes.values()];
  }

  /** In the order in which they were planned. */
  operations(): OperationStatus[] {
    return this.nodes()
      .filter((status): status is OperationStatus => status.plan !== undefined && status.plan.action !== "no-op")
      .sort((first, second) => first.plan.seq - second.plan.seq);
  }

  /** Moves the model past the next event. */
  take(event: RecordedEvent): void {
    if (isTransition(event)) {
      this.#takeTransition(event);
      return;
    }
    switch (event.name) {
      case "run.started":
        this.#startRun();
        break;
      case "round.started":
        this.#round = event.data.round;
        this.planTime = event.time;
        this.#keep(outlivesRound);
        break;
      case "walk.started":
        this.walk = new RecordedWalk(this.journal, event, this.#round);
        this.#keep(outlivesWalk);
        break;
      case "plan.approved":
        this.planTime = event.data.time;
        break;
    }
  }

  /** Tells the model that its run is gone, which a killed run cannot record. */
  noteKill(): void {
    for (const status of this.#nodes.values()) status.state = stateAfterKill(status.state);
  }

  /** A run can only start once the run that it resumes is gone, and its last walk with it. */
  #startRun(): void {
    this.walk = undefined;
    this.#keep(outlivesWalk);
    this.noteKill();
  }

  #takeTransition({ name, node, seq, to, data, values }: Transition): void {
    let status = this.#nodes.get(node);
    // A deferred operation is planned anew in the next round, so nothing of its earlier plan holds.
    if (!status || name === "NEXT_ROUND") {
      status = {
        node,
        chart: status?.chart ?? data.chart ?? "object",
        state: to,
        lastTransition: name,
        plan: undefined,
        action: undefined,
        changeSeq: undefined,
        onlyWarns: undefined,
      };
      this.#nodes.set(node, status);
    }
    status.state = to;
    status.lastTransition = name;
    status.onlyWarns = data.onlyWarns;
    status.action = data.action ?? status.action;
    if (data.action && (name === "PLANNED" || name === "LOAD"))
      status.plan = { action: data.action, seq, notRefreshed: data.notRefreshed };
    if (values?.after) status.changeSeq = seq;
  }

  #keep(isKept: (status: NodeStatus) => boolean): void {
    for (const status of this.#nodes.values()) if (!isKept(status)) this.#nodes.delete(status.node);
  }
}
