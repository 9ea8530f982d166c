/**
 * Runs a graph of tasks. It knows nothing of Terraform.
 *
 * Invariant: each task is either run or skipped, exactly once, and only after every node that it waits for is over.
 *
 * - A failure skips all that depends on the failed node, and nothing else. A stop skips all that has not started.
 *   A clean-up task runs in both cases, and passes the failure on.
 * - A task with a cost calls a provider, and holds one of `parallelism` slots, or one of its own `limit`. Of those
 *   that wait for the same slots, the one with the longest remaining path starts first. A task with no cost only
 *   evaluates, and starts at once.
 * - A task may grow the graph as it ends. A new edge may start at any node, but must end at one that still waits.
 * - A task that throws has a bug. The walk then stops, and throws once the running tasks have recorded their outcomes.
 */
import type { Clock } from "../../../journal/clock.js";
import { type Limit, Slots } from "./slots.js";
import { FAILED, type Task, type TaskGraph, type TaskOutcome } from "./task.js";
import { CYCLE } from "./task-graph.js";

interface Entry {
  /** A join has none. Nor has a node whose task has ended, so that what the task holds can be freed. */
  task?: Task;
  stage: "waiting" | "released" | "over";
  readonly dependents: Entry[];
  readonly order: number;
  /** The cost of the longest path that starts here. */
  readonly rank: number;
  /** When it became ready. Among equals the latest goes first, since it has the longest path behind it. */
  wave: number;
  /** How many of the nodes that it waits for are not over. */
  unmet: number;
  /** The node whose failure has reached this one. It may be this one itself. */
  blockedBy?: string;
  /** Where it waits for a slot, or holds one. */
  slots?: Slots<Entry>;
}

const byUrgency = (a: Entry, b: Entry): number => b.rank - a.rank || b.wave - a.wave || a.order - b.order;

/** Limits may draw on the same slots. The longest path then goes first, and among equals the one that has fewest. */
const byNeed = (a: Slots<Entry>, b: Slots<Entry>): number =>
  (b.first?.rank ?? 0) - (a.first?.rank ?? 0) || a.taken - b.taken;

export interface SchedulerSettings {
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

export class Scheduler {
  /** Where a part bears the name of an earlier node, the name stands for the part from then on. */
  readonly #entries = new Map<string, Entry>();
  readonly #ready: Entry[] = [];
  readonly #slots = new Map<Limit | undefined, Slots<Entry>>();
  readonly #bugs: unknown[] = [];
  /** How many of the ready entries have been taken. */
  #taken = 0;
  #stretch: Stretch | undefined;
  #isStandingBack = false;
  #added = 0;
  #over = 0;
  #waves = 0;
  #evaluating = 0;
  #finish = (): void => {};

  constructor(private readonly settings: SchedulerSettings) {}

  /** Whether it has put off tasks that could start, until the event loop has turned. */
  get isStandingBack(): boolean {
    return this.#isStandingBack;
  }

  async run(graph: TaskGraph): Promise<void> {
    for (const entry of this.#addGraph(graph)) this.#releaseIfMet(entry);
    await new Promise<void>((resolve) => {
      this.#finish = resolve;
      this.#advance();
    });
    this.#stretch?.cancel();
    // A walk may run more tasks after these.
    this.#stretch = undefined;
    if (this.#bugs.length) throw this.#bugs[0];
    // Additions may close a cycle with the nodes that were there.
    if (this.#over < this.#added) throw new Error(CYCLE);
  }

  #addEntry(node: string, task: Task | undefined, rank: number): Entry {
    const entry: Entry = {
      task,
      stage: "waiting",
      dependents: [],
      order: this.#added++,
      rank,
      wave: 0,
      unmet: 0,
      slots: undefined,
    };
    this.#entries.set(node, entry);
    return entry;
  }

  /** Links the nodes of a graph, and gives their entries. It releases none of them. */
  #addGraph({ nodes, waitsFor, tasks, ranks }: TaskGraph): Entry[] {
    const late = nodes.find(
      (node, position) => waitsFor[position]?.length && (this.#entries.get(node)?.stage ?? "waiting") !== "waiting",
    );
    if (late !== undefined) throw new Error(`${late} is given something to wait for after its release`);
    const entries = nodes.map(
      (node, position) => this.#entries.get(node) ?? this.#addEntry(node, tasks[position], ranks[position] ?? 0),
    );
    for (const [position, entry] of entries.entries()) {
      for (const index of waitsFor[position] ?? []) {
        const earlier = entries[index];
        if (earlier) this.#link(earlier, entry);
      }
    }
    return entries;
  }

  #link(earlier: Entry, later: Entry): void {
    if (earlier.stage === "over") later.blockedBy ??= earlier.blockedBy;
    else {
      earlier.dependents.push(later);
      later.unmet++;
    }
  }

  /** The entry of a task that has grown the graph stays, as the join of its parts. */
  #grow(entry: Entry, { parts, additions }: Extract<TaskOutcome, { kind: "grew" }>): void {
    entry.stage = "waiting";
    const entries = parts.map((task) => {
      const part = this.#addEntry(task.node, task, entry.rank + (task.cost ?? 0));
      this.#link(part, entry);
      return part;
    });
    try {
      if (additions) for (const added of this.#addGraph(additions)) entries.push(added);
    } catch (bug) {
      this.#bugs.push(bug);
    }
    for (const added of entries) this.#releaseIfMet(added);
    this.#releaseIfMet(entry);
  }

  #releaseIfMet(entry: Entry): void {
    if (entry.unmet > 0 || entry.stage !== "waiting") return;
    entry.stage = "released";
    this.#ready.push(entry);
  }

  #mustStandBack(): boolean {
    const { clock } = this.settings;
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

  /** Starts all that may start now. */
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
        if (task?.cost !== undefined && blockedBy === undefined) {
          entry.slots = this.#slotsOf(task.limit);
          entry.slots.enqueue(entry, task.batch?.());
        } else this.#start(entry);
      }
      this.#ready.length = 0;
      this.#taken = 0;
      // Evaluation is quick, and may release a more urgent call than any that waits now.
      if (this.#evaluating) return;
      const next = this.#nextCall();
      if (!next) break;
      this.#start(next);
    }
    for (const slots of this.#slots.values()) if (!slots.isIdle) return;
    this.#finish();
  }

  #slotsOf(limit: Limit | undefined): Slots<Entry> {
    let slots = this.#slots.get(limit);
    if (!slots) {
      const fixed: Limit = { admits: (taken) => taken < this.settings.parallelism, count() {} };
      slots = new Slots(limit ?? fixed, () => this.#advance(), byUrgency);
      this.#slots.set(limit, slots);
    }
    return slots;
  }

  #nextCall(): Entry | undefined {
    for (const slots of [...this.#slots.values()].sort(byNeed)) {
      const next = slots.next();
      if (next) return next;
    }
    return undefined;
  }

  #start(entry: Entry): void {
    const { task, blockedBy } = entry;
    entry.task = undefined;
    if (!task) {
      this.#end(entry);
    } else if (!task.isCleanUp && (blockedBy !== undefined || this.#bugs.length || this.settings.isStopping())) {
      task.skip?.(blockedBy);
      entry.slots?.leave(entry);
      this.#end(entry);
    } else {
      if (!entry.slots) this.#evaluating++;
      task.run().then(
        (outcome) => this.#settle(entry, task, outcome),
        (bug: unknown) => {
          this.#bugs.push(bug);
          this.#settle(entry, task, FAILED);
        },
      );
    }
  }

  #settle(entry: Entry, task: Task, outcome: TaskOutcome): void {
    if (entry.slots) entry.slots.leave(entry);
    else this.#evaluating--;
    if (outcome.kind === "failed") entry.blockedBy ??= task.node;
    if (outcome.kind === "grew") this.#grow(entry, outcome);
    else this.#end(entry);
    this.#advance();
  }

  #end(entry: Entry): void {
    entry.stage = "over";
    this.#over++;
    for (const dependent of entry.dependents.splice(0)) {
      dependent.blockedBy ??= entry.blockedBy;
      dependent.unmet--;
      this.#releaseIfMet(dependent);
    }
  }
}
