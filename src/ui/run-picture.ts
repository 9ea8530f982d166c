import type { JournalEvent } from "../../journal/event.js";
import type { Journal } from "../../journal/journal.js";
import { dataOf } from "../history/history.js";
import type { RunRecord } from "../history/runs.js";
import type { RecordedGraph, RunEventData } from "../records/event-data.js";
import { longestPath } from "./critical-path.js";
import { inheritanceFrom } from "./inheritance.js";
import { ownNode, readNodeName } from "./node-name.js";
import type { NodeStep, Phase, RunUpdate } from "./protocol.js";
import { ShapeBuilder } from "./shape-builder.js";
import { WORKING_STATES } from "./working-states.js";

interface Walk extends Phase {
  readonly phase: RunEventData["walk.started"]["phase"];
  readonly graph: RecordedGraph;
  /** The milliseconds that each node has spent working. */
  readonly durations: Map<string, number>;
  end: number;
}

/** One run, folded from its events as far as they have been committed. */
export class RunPicture {
  readonly #shape: ShapeBuilder;
  readonly #steps: NodeStep[] = [];
  readonly #walks: Walk[] = [];
  readonly #workingSince = new Map<string, number>();
  readonly #withAction = new Set<string>();
  #summary: string | undefined;
  #round = 1;
  #lastSeq = 0;
  #shapeSeq = 0;

  constructor(
    private readonly journal: Journal,
    private readonly run: RunRecord,
  ) {
    const inheritance = inheritanceFrom(journal, run.resumes ?? []);
    this.#shape = new ShapeBuilder(inheritance);
    for (const [node, { action }] of inheritance) if (action) this.#withAction.add(node);
  }

  since(after: number): RunUpdate {
    for (const event of this.journal.events({ run: this.run.id, after: this.#lastSeq })) this.#take(event);
    return {
      shape: after === 0 || after < this.#shapeSeq ? this.#shape.build() : undefined,
      steps: this.#steps.slice(this.#steps.findLastIndex(({ seq }) => seq <= after) + 1),
      phases: this.#walks.map(({ name, start, end }) => ({ name, start, end })),
      criticalPath: this.#criticalPath(),
      summary: this.#summary,
      lastSeq: this.#lastSeq,
    };
  }

  #take(event: JournalEvent): void {
    const { revision } = this.#shape;
    if (event.node !== undefined) this.#takeTransition(ownNode(event.node), event);
    else if (event.name === "round.started") this.#round = (event.data as RunEventData["round.started"]).round;
    else if (event.name === "walk.started") this.#takeWalk(event);
    else if (event.name === "state.edited") this.#summary = (event.data as RunEventData["state.edited"]).summary;
    this.#lastSeq = event.seq;
    if (revision !== this.#shape.revision) this.#shapeSeq = event.seq;
  }

  #takeWalk({ data, values, time }: JournalEvent): void {
    const { phase } = data as RunEventData["walk.started"];
    const graph: RecordedGraph = JSON.parse(this.journal.value(values?.graph ?? ""));
    const name = this.#round > 1 ? `${phase} ${this.#round}` : phase;
    this.#walks.push({ name, phase, graph, start: time, end: time, durations: new Map() });
    this.#shape.addWalk(graph, phase === "apply");
  }

  #takeTransition(name: string, event: JournalEvent): void {
    const { seq, time, from = "", to = "" } = event;
    // A doubt was there before the run recalled it.
    const node = this.#shape.addNode(name, event.name === "RECALL" ? to : from, to === "skipped");
    if (node === undefined) return;
    // Later events name only the half of a replacement that is at work.
    const action = to === "planned" || !this.#withAction.has(name) ? dataOf(event).action : undefined;
    if (action) this.#withAction.add(name);
    this.#steps.push({ seq, time, node, state: shownState(event), action });
    const walk = this.#walks.at(-1);
    const since = this.#workingSince.get(name);
    // A call within one tick of the clock still belongs on the path.
    if (since !== undefined) walk?.durations.set(name, (walk.durations.get(name) ?? 0) + Math.max(1, time - since));
    if (WORKING_STATES.has(to)) this.#workingSince.set(name, time);
    else this.#workingSince.delete(name);
    if (walk && from !== "pending") walk.end = time;
  }

  /** Through the applies if they did anything, and otherwise through the plans. */
  #criticalPath(): number[] {
    const applies = this.#walks.filter(({ phase, durations }) => phase === "apply" && durations.size > 0);
    const names = (applies.length ? applies : this.#walks).flatMap(criticalNodes);
    return [...new Set(names)].flatMap((name) => this.#shape.positionOf(name) ?? []);
  }
}

/** A chart's "planned", "applied" and "pending" would promise work where there is none. */
function shownState({ name, node = "", to = "", data }: JournalEvent): string {
  if (name === "UNCHANGED" || (to === "planned" && data?.action === "no-op")) return "unchanged";
  return name === "NEXT_ROUND" && readNodeName(node).isPlaceholder ? "expanded" : to;
}

/** A plan's graph has one node for all instances of a block, which takes as long as the slowest of them. */
function criticalNodes({ graph, durations }: Walk): string[] {
  const listed = new Set(graph.nodes.map(ownNode));
  const slowest = new Map<string, string>();
  for (const [node, duration] of durations) {
    if (listed.has(node)) continue;
    const all = `${readNodeName(node).block.name} (all)`;
    if (duration > (durations.get(slowest.get(all) ?? "") ?? 0)) slowest.set(all, node);
  }
  const nodes = graph.nodes.map((node) => slowest.get(node) ?? ownNode(node));
  return longestPath({ ...graph, nodes }, (node) => durations.get(node) ?? 0);
}
