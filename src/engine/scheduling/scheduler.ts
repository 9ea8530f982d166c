import type { Clock } from "../../../journal/clock.js";
import { components, type Digraph } from "../../graph/digraph.js";
import { type Batch, Slots } from "./slots.js";

/** A task succeeds, or fails, or hands over to the tasks that it has found to consist of. */
export type Outcome = boolean | readonly Task[];

export interface Task {
  readonly node: string;
  /** For a task that calls a provider, and so takes one of the parallel slots: how long it may take. */
  readonly cost?: number;
  /** Asked once the task is ready: the batch that its call will join. */
  batch?(): Batch | undefined;
  /** Runs even after a failure before it, or a stop. */
  readonly isCleanUp?: boolean;
  run(): Promise<Outcome>;
  /** `blockedBy` is the node that failed. Without it the walk was stopped. */
  skip?(blockedBy?: string): void;
}

interface Entry {
  /** A join has none. */
  readonly task?: Task;
  readonly dependents: Entry[];
  readonly order: number;
  /** The cost of the longest path that starts here. */
  rank: number;
  /** When it became ready. Among equals the latest goes first, since it has the longest path behind it. */
  wave: number;
  unmet: number;
  blockedBy?: string;
}

export interface Limits {
  readonly parallelism: number;
  readonly clock: Clock;
  isStopping(): boolean;
}

// Tasks that only evaluate follow one another by promises, which keep signals and timers waiting. So the scheduler
// stands back once the event loop has not turned for this long, and starts only a few such tasks between two looks.
const LONGEST_STRETCH_MILLISECONDS = 50;
const EVALUATIONS_AT_ONCE = 16;

/** The time since the event loop last turned. */
interface Stretch {
  readonly began: number;
  /** The evaluations that were under way by then wait for something else, such as a debugger. */
  readonly waiting: number;
  cancel(): void;
}

/** Releases each task once all that it waits for is done, the longest remaining path first. */
export class Scheduler {
  readonly #ready: Entry[] = [];
  readonly #slots: Slots<Entry>;
  readonly #bugs: unknown[] = [];
  /** How many of the ready entries have been taken. */
  #taken = 0;
  #stretch: Stretch | undefined;
  #isStandingBack = false;
  #entries = 0;
  #waves = 0;
  #evaluating = 0;
  #finish = (): void => {};

  constructor(private readonly limits: Limits) {
    this.#slots = new Slots(limits.parallelism, (a, b) => b.rank - a.rank || b.wave - a.wave || a.order - b.order);
  }

  /** Whether it has put off tasks that could start, until the event loop has turned. */
  get isStandingBack(): boolean {
    return this.#isStandingBack;
  }

  /** A bug in a task stops the walk, and is thrown once the running tasks have recorded their outcomes. */
  async run(graph: Digraph, tasks: ReadonlyMap<string, Task>): Promise<void> {
    const entries = graph.nodes.map((node, position) =>
      this.#entry(tasks.get(node), graph.waitsFor[position]?.length ?? 0),
    );
    const order = components(graph.waitsFor);
    if (order.length < entries.length) throw new Error("the graph of a walk has a cycle");
    for (const [position = 0] of order.reverse()) {
      const entry = entries[position];
      if (!entry) continue;
      entry.rank += entry.task?.cost ?? 0;
      for (const earlier of (graph.waitsFor[position] ?? []).map((it) => entries[it])) {
        if (!earlier) continue;
        earlier.dependents.push(entry);
        earlier.rank = Math.max(earlier.rank, entry.rank);
      }
    }
    for (const entry of entries) if (!entry.unmet) this.#ready.push(entry);
    await new Promise<void>((resolve) => {
      this.#finish = resolve;
      this.#advance();
    });
    this.#stretch?.cancel();
    if (this.#bugs.length) throw this.#bugs[0];
  }

  #entry(task: Task | undefined, unmet: number): Entry {
    return { task, dependents: [], order: this.#entries++, rank: 0, wave: 0, unmet };
  }

  #mustStandBack(): boolean {
    const { clock } = this.limits;
    this.#stretch ??= {
      began: clock.now(),
      waiting: this.#evaluating,
      cancel: clock.after(0, () => {
        this.#stretch = undefined;
        if (this.#isStandingBack) this.#advance();
      }),
    };
    const { began, waiting } = this.#stretch;
    this.#isStandingBack =
      this.#evaluating - waiting >= EVALUATIONS_AT_ONCE || clock.now() - began > LONGEST_STRETCH_MILLISECONDS;
    return this.#isStandingBack;
  }

  #advance(): void {
    this.#waves++;
    for (;;) {
      if (this.#mustStandBack()) return;
      // Finishing one entry makes others ready, and the loop takes those too.
      for (let entry = this.#ready[this.#taken]; entry; entry = this.#ready[this.#taken]) {
        if (this.#mustStandBack()) return;
        this.#taken++;
        entry.wave = this.#waves;
        const { task, blockedBy } = entry;
        if (task?.cost !== undefined && blockedBy === undefined) this.#slots.enqueue(entry, task.batch?.());
        else this.#start(entry);
      }
      this.#ready.length = this.#taken = 0;
      // Evaluation is quick, and may release a more urgent call than any that waits now.
      if (this.#evaluating) return;
      const next = this.#slots.next();
      if (!next) break;
      this.#start(next);
    }
    if (this.#slots.isIdle) this.#finish();
  }

  #start(entry: Entry): void {
    const { task, blockedBy } = entry;
    if (!task) {
      this.#release(entry, blockedBy);
    } else if (!task.isCleanUp && (blockedBy !== undefined || this.#bugs.length || this.limits.isStopping())) {
      task.skip?.(blockedBy);
      this.#slots.leave(entry);
      this.#release(entry, blockedBy);
    } else {
      if (!this.#slots.holds(entry)) this.#evaluating++;
      task.run().then(
        (outcome) => this.#settle(entry, task, outcome),
        (bug: unknown) => {
          this.#bugs.push(bug);
          this.#settle(entry, task, false);
        },
      );
    }
  }

  #settle(entry: Entry, task: Task, outcome: Outcome): void {
    if (this.#slots.holds(entry)) this.#slots.leave(entry);
    else this.#evaluating--;
    if (typeof outcome === "boolean") this.#release(entry, entry.blockedBy ?? (outcome ? undefined : task.node));
    else if (!outcome.length) this.#release(entry, undefined);
    else {
      const join: Entry = { ...entry, task: undefined, unmet: outcome.length };
      for (const part of outcome) {
        this.#ready.push({ ...this.#entry(part, 0), dependents: [join], rank: entry.rank + (part.cost ?? 0) });
      }
    }
    this.#advance();
  }

  #release({ dependents }: Entry, blockedBy: string | undefined): void {
    for (const dependent of dependents) {
      dependent.blockedBy ??= blockedBy;
      if (--dependent.unmet === 0) this.#ready.push(dependent);
    }
  }
}
