import type { History } from "../history/history.js";
import type { Viewing } from "../history/masking/masking.js";
import type { RunRecord } from "../history/runs.js";
import { verdictsOf } from "../history/verdicts.js";
import { verdictText } from "../plan/verdict.js";
import { isTransition, lastEvent, type RecordedEvent, readEvents } from "../records/events.js";
import { isPaceEvent } from "../records/pace-text.js";
import { nodeErrors } from "./node-errors.js";
import type { NodeError } from "./protocol/node-detail.js";
import type { CriticalCall, Phase, RunUpdate } from "./protocol/run-update.js";
import { RunSteps } from "./run-steps.js";
import { criticalWalks, TimedWalk } from "./timed-walk.js";

/** What the page is sent about one run: its nodes, their steps, and where its time went. */
export class RunFeed {
  readonly #drawn: RunSteps;
  readonly #walks: TimedWalk[] = [];
  #summary?: string;
  #lastTime?: number;
  #lastSeq = 0;
  /** The last event that changed the shape. */
  #shapeSeq = 0;

  constructor(
    private readonly history: History,
    private readonly run: RunRecord,
    private readonly viewing: Viewing,
  ) {
    this.#drawn = new RunSteps(history.journal, run);
  }

  /** All that has been committed after a `seq`. */
  since(after: number): RunUpdate {
    for (const event of readEvents(this.history.journal, { run: this.run.id, after: this.#lastSeq })) this.#take(event);
    const { shape, steps } = this.#drawn;
    const critical = criticalWalks(this.#walks);
    const phases = this.#walks.map((walk) => this.#phaseOf(walk, critical.includes(walk)));
    return {
      shape: after === 0 || after < this.#shapeSeq ? shape.build() : undefined,
      steps: steps.slice(steps.findLastIndex(({ seq }) => seq <= after) + 1),
      phases,
      criticalPath: [...new Set(phases.flatMap(({ criticalCalls }) => criticalCalls.map(({ node }) => node)))],
      summary: this.#summary,
      errors: this.#errors(),
      verdicts: this.#verdicts(),
      lastTime: this.#lastTime,
      lastSeq: this.#lastSeq,
    };
  }

  #errors(): NodeError[] | undefined {
    const { journal, masking } = this.history;
    const noted = lastEvent(journal, { run: this.run.id, name: "errors.noted" });
    if (!noted) return undefined;
    masking.catchUp();
    return nodeErrors(masking.shownData(noted, this.viewing).errors ?? []);
  }

  #verdicts(): string[] | undefined {
    const { journal, masking } = this.history;
    const verdicts = verdictsOf(journal, this.run.id);
    if (verdicts.length === 0) return undefined;
    masking.catchUp();
    return verdicts.map((verdict) => verdictText(masking.maskVerdict(verdict, this.viewing)));
  }

  #phaseOf(timed: TimedWalk, isCritical: boolean): Phase {
    const { walk, start, end, parallelism, paceNotes, approval } = timed;
    const criticalCalls = (isCritical ? timed.links : []).flatMap(({ call, queued }): CriticalCall | [] => {
      const node = this.#drawn.shape.positionOf(call.node);
      const times = { start: call.start.time, end: call.end?.time };
      return node === undefined
        ? []
        : { node, ...times, queued: queued && { ...queued, start: queued.start ?? start } };
    });
    const name = walk.round > 1 ? `${walk.phase} ${walk.round}` : walk.phase;
    return { name, start, end, parallelism, paceNotes, criticalCalls, approval };
  }

  #take(event: RecordedEvent): void {
    const { shape } = this.#drawn;
    const { revision } = shape;
    this.#drawn.take(event);
    this.#time(event);
    if (event.name === "state.edited") this.#summary = event.data.summary;
    this.#lastSeq = event.seq;
    if (revision !== shape.revision) this.#shapeSeq = event.seq;
  }

  #time(event: RecordedEvent): void {
    const { name, time, data } = event;
    const last = this.#walks.at(-1);
    const isAnswer = name === "plan.approved" || name === "walk.started" || name === "run.finished";
    if (isAnswer && last?.approval && last.approval.end === undefined) {
      last.approval = { ...last.approval, end: time };
      this.#lastTime = time;
    }
    const { walk } = this.#drawn.model;
    if (name === "walk.started" && walk) this.#walks.push(new TimedWalk(walk, time, data.parallelism));
    else if (isTransition(event)) last?.note(event);
    else if (isPaceEvent(event)) last?.notePace(event);
    else if (name !== "run.waiting") return;
    else if (last && data.for !== "calls") last.approval ??= { start: last.end };
    else if (last) last.end = time;
    this.#lastTime = time;
  }
}
