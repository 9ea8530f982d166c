import type { RunSummary } from "../../../journal/event.js";
import type { Journal } from "../../../journal/journal.js";
import { type Interval, outsideInterval } from "../../history/outside.js";
import { lastEvent, type RecordedEvent, readEvents } from "../../records/events.js";
import { factsOfRun, type RunFacts } from "../../records/run-facts.js";
import { differences } from "../../state/difference.js";
import { stateAt } from "../../state/history.js";
import { objectKey } from "../../state/object.js";
import type { State } from "../../state/state.js";
import type { StateStore } from "../../store/store.js";
import { groupBy } from "../../values/group-by.js";

/** An approved apply, destroy or rollback, together with the resumes that went on with it. */
export interface PastApply {
  readonly kind: "apply";
  /** Where it ended, or else where it was last approved. */
  readonly seq: number;
  /** The run that began it. */
  readonly run: RunSummary;
  readonly facts: RunFacts;
  readonly runs: readonly string[];
  readonly approvals: readonly RecordedEvent<"plan.approved">[];
  readonly isFinished: boolean;
  /** Whether it left a part of its configuration out, by `-target` or `-exclude`, or as deferred by a saved plan. */
  readonly isPartial: boolean;
}

/** A state that another tool wrote, and that cairn has followed. */
export interface OutsideStep {
  readonly kind: "outside";
  /** Infinity while no run has recorded it. */
  readonly seq: number;
  readonly interval: Interval;
}

export type Step = PastApply | OutsideStep;

const APPLYING_OPERATIONS = new Set(["apply", "destroy", "rollback", "resume"]);
const WRITES = ["APPLY", "DESTROY", "COVERED", "FORGET"] as const;
const FOCUS_FLAG = / --?(target|exclude)[= ]/;

function applyOf(journal: Journal, run: RunSummary, chain: readonly RunSummary[]): PastApply[] {
  const runs = chain.map(({ id }) => id);
  const facts = factsOfRun(run);
  const approvals = runs.flatMap((id) => [...readEvents(journal, { run: id, name: "plan.approved" })]);
  const approval = approvals.at(-1);
  // A pruning may have left a resume without the run that approved its plan.
  if (!approval && !facts.resumes) return [];
  if (approval?.data.invoke !== undefined) return [];
  const end = lastEvent(journal, { run: runs.at(-1), name: "work.finished" });
  const isFocused = approval?.data.focused ?? FOCUS_FLAG.test(facts.command);
  const isPartial = isFocused || chain.at(-1)?.status === "deferred";
  const seq = (end ?? approval)?.seq ?? run.lastSeq;
  return [{ kind: "apply", seq, run, facts, runs, approvals, isFinished: end !== undefined, isPartial }];
}

/** Whether two states differ in their managed objects, beyond what a tool notes about them. */
function objectsDiffer(before: State, after: State): boolean {
  return differences(before, after).some((effect) => {
    if (effect.kind === "remove") return before.objects.get(effect.key)?.address.mode === "managed";
    if (effect.kind !== "put" || effect.object.address.mode !== "managed") return false;
    return before.objects.get(objectKey(effect.object))?.attributes !== effect.object.attributes;
  });
}

/** The applies and the writes of other tools that a journal knows of. */
export class Timeline {
  /** Newest first. */
  readonly steps: readonly Step[];

  readonly journal: Journal;

  constructor(private readonly store: StateStore) {
    const { journal, outsideWrite } = store;
    this.journal = journal;
    const applying = journal.runs().filter((run) => run.mainLine && APPLYING_OPERATIONS.has(factsOfRun(run).operation));
    const chains = groupBy(applying, (run) => factsOfRun(run).resumes?.[0] ?? run.id);
    const applies = [...chains.values()].flatMap((chain) => (chain[0] ? applyOf(journal, chain[0], chain) : []));
    const adopted = [...readEvents(journal, { name: "state.adopted" })].map(
      ({ seq, time, run }): Step => ({ kind: "outside", seq, interval: outsideInterval(journal, seq, time, run) }),
    );
    const pending: Step[] = outsideWrite
      ? [{ kind: "outside", seq: Infinity, interval: outsideInterval(journal, outsideWrite.seq, outsideWrite.time) }]
      : [];
    this.steps = [...applies, ...adopted, ...pending].sort((a, b) => b.seq - a.seq);
  }

  /** Newest first. */
  appliesBefore(seq: number): PastApply[] {
    return this.steps.filter((step): step is PastApply => step.kind === "apply" && step.seq < seq);
  }

  /** Whether a step is one that a rollback could be meant to undo. An apply that did not finish always is. */
  readonly isChange = (step: Step): boolean => {
    const { journal } = this;
    if (step.kind === "outside") {
      const last = journal.last()?.seq ?? 0;
      const after = step.seq > last ? this.store.state : stateAt(journal, step.seq);
      return objectsDiffer(stateAt(journal, Math.min(step.seq - 1, last)), after);
    }
    const hasWritten = step.runs.some((run) => WRITES.some((name) => journal.last({ run, name })));
    return !step.isFinished || hasWritten || this.#hasRearranged(step);
  };

  /** Whether an edit has moved or imported objects, or changed outputs. Without an edit, only a refresh can have. */
  #hasRearranged(apply: PastApply): boolean {
    const [previous] = this.appliesBefore(apply.seq);
    const [approval] = apply.approvals;
    if (!approval || (previous && this.#inputsOf(previous) === this.#inputsOf(apply))) return false;
    const [before, after] = [stateAt(this.journal, approval.seq - 1), stateAt(this.journal, apply.seq)];
    return differences(before, after).some(
      (effect) =>
        effect.kind === "output" ||
        (effect.kind === "put" &&
          effect.object.address.mode === "managed" &&
          !before.objects.has(objectKey(effect.object))),
    );
  }

  #inputsOf({ run }: PastApply): string {
    const values = lastEvent(this.journal, { run: run.id, name: "run.inputs" })?.values;
    return `${values?.configuration} ${values?.variables}`;
  }
}
