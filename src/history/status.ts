import type { RunSummary } from "../../journal/event.js";
import type { Journal } from "../../journal/journal.js";
import type { Verdict } from "../plan/verdict.js";
import type { DeferredWork } from "../records/event-data.js";
import { lastEvent } from "../records/events.js";
import { factsOfRun, type RunFacts } from "../records/run-facts.js";
import type { Doubt } from "../state/object.js";
import { resumableRuns, type State } from "../state/state.js";
import type { StateStore } from "../store/store.js";
import { historyOf } from "./history.js";
import { type ObservedStatus, observedStatusOf } from "./liveness.js";
import { shownCommand } from "./masking/commands.js";
import { type Interval, outsideInterval } from "./outside.js";
import { RunModel } from "./run-model.js";
import { lastCheckedRun, policiesOf, verdictsOf } from "./verdicts.js";

export interface StatusRun extends Pick<RunFacts, "command" | "user" | "host" | "actor"> {
  readonly id: string;
  readonly status: ObservedStatus;
  readonly started: number;
}

export interface ApplyStatus {
  /** The last run that changed things. */
  readonly run?: StatusRun;
  /** The last run that has changed the state since, where `run` is an apply that has left work. */
  readonly editedBy?: StatusRun;
  /** The run that has given `run` up. */
  readonly abandonedBy?: StatusRun;
  /** When another tool has changed the state since both. */
  readonly changedOutside?: Interval;
  readonly resumable: boolean;
  /** Whether the journal has changes that the state file lacks. */
  readonly stateFileBehind: boolean;
  /** The operations of its last approved round, by node, each with its state. */
  readonly operations: readonly { readonly node: string; readonly action: string; readonly state: string }[];
  /** The `check` blocks, and their data sources, that failed in that round. They only warn. */
  readonly failedChecks: readonly string[];
  /** What its last approved plan leaves for a later round. */
  readonly deferred: readonly DeferredWork[];
  readonly doubts: readonly Doubt[];
  /** The nodes of the actions that are still to run for a change that has begun, and are not in doubt. */
  readonly owed: readonly string[];
  /** The policies that a resume must be given. */
  readonly policies: readonly string[];
  /** What policies said in `run`, or in the last run since that asked any: one that they stopped may have changed nothing. */
  readonly checked?: { readonly run: string; readonly verdicts: readonly Verdict[] };
}

/** What the last plan that these runs approved or carried out leaves for a later round. */
export function deferredBy(journal: Journal, runs: readonly string[]): readonly DeferredWork[] {
  for (const run of runs.toReversed()) {
    const approval = lastEvent(journal, { run, name: "plan.approved" });
    const note = lastEvent(journal, { run, name: "work.deferred" });
    if (note && note.seq > (approval?.seq ?? 0)) return note.data.left;
    if (approval) break;
  }
  return [];
}

function runOf(journal: Journal, summary: RunSummary): StatusRun {
  const facts = factsOfRun(summary);
  const { id, started } = summary;
  const { user, host, actor } = facts;
  return { id, status: observedStatusOf(journal, summary), command: shownCommand(facts), user, host, actor, started };
}

export const changesContent = ({ kind }: { readonly kind: string }): boolean =>
  kind === "put" || kind === "remove" || kind === "output";

/** The last run after a `seq` that has itself changed an object or an output. */
function lastEditor(journal: Journal, after: number): StatusRun | undefined {
  for (const { name, run, effects } of journal.events({ after, withEffects: true, descending: true })) {
    const summary = name !== "state.adopted" && effects?.some(changesContent) && journal.run(run);
    if (summary) return runOf(journal, summary);
  }
  return undefined;
}

function lastAbandoner(journal: Journal): StatusRun | undefined {
  const summary = journal.run(lastEvent(journal, { name: "work.abandoned" })?.run ?? "");
  return summary && runOf(journal, summary);
}

/** When another tool last changed an object or an output, if that was after a `seq`. */
function lastOutsideChange({ journal, outsideWrite }: StateStore, after: number): Interval | undefined {
  if (outsideWrite?.effects.some(changesContent)) return outsideInterval(journal, outsideWrite.seq, outsideWrite.time);
  for (const { seq, time, run, effects } of journal.events({ name: "state.adopted", after, descending: true })) {
    if (effects?.some(changesContent)) return outsideInterval(journal, seq, time, run);
  }
  return undefined;
}

function policyStatus(store: StateStore, shown: StatusRun | undefined): Pick<ApplyStatus, "policies" | "checked"> {
  const { journal, state } = store;
  const run = lastCheckedRun(journal, (shown && journal.run(shown.id)?.firstSeq) ?? 0);
  const policies = policiesOf(journal, resumableRuns(state));
  if (run === undefined && policies.length === 0) return { policies };
  const { masking } = historyOf(store);
  return {
    policies: policies.map((policy) => masking.maskText(policy)),
    checked:
      run === undefined ? undefined : { run, verdicts: verdictsOf(journal, run).map((it) => masking.maskVerdict(it)) },
  };
}

/** A person's answer is a run of its own, so the apply's events still have the invocation in doubt. */
function stateOfInvocation({ doubts, owed, undertaking }: State, node: string, recorded: string): string {
  if (recorded !== "inDoubt" || doubts.has(node) || undertaking?.status !== "open") return recorded;
  return owed.has(node) ? "planned" : "invoked";
}

/** The last run that changed things, as far as it came. An apply that has left work stays that run, whatever follows it. */
export function statusOf(store: StateStore): ApplyStatus {
  const { state, journal, isFileBehind } = store;
  const { undertaking } = state;
  const apply = undertaking && journal.run(undertaking.runs.at(-1) ?? "");
  const editor = lastEditor(journal, apply?.lastSeq ?? 0);
  const changedOutside = lastOutsideChange(store, (editor ? journal.run(editor.id) : apply)?.lastSeq ?? 0);
  const deferred = deferredBy(journal, undertaking?.runs ?? []);
  const abandoner = undertaking?.status === "abandoned" ? lastAbandoner(journal) : undefined;
  const isApplyOver = abandoner !== undefined || (undertaking?.status === "finished" && deferred.length === 0);
  const shown = editor && isApplyOver ? undefined : apply;
  const run = shown ? runOf(journal, shown) : editor;
  const isRunning = run?.status === "running";
  const model = RunModel.after(journal, (shown && undertaking?.runs) ?? []);
  if (run?.status === "interrupted") model.noteKill();
  const operations = model.operations().filter(({ onlyWarns }) => !onlyWarns);
  return {
    run,
    editedBy: shown && editor,
    abandonedBy: shown && abandoner,
    changedOutside,
    resumable: shown !== undefined && undertaking?.status === "open" && !isRunning,
    // A live run exports as it goes.
    stateFileBehind: isFileBehind && !isRunning,
    operations: operations.map(({ node, plan: { action }, state: recorded }) => ({
      node,
      action,
      state: action === "invoke" ? stateOfInvocation(state, node, recorded) : recorded,
    })),
    failedChecks: model.nodes().flatMap(({ node, onlyWarns }) => (onlyWarns ? node : [])),
    deferred,
    owed: isRunning ? [] : [...state.owed.keys()].filter((node) => !state.doubts.has(node)),
    ...policyStatus(store, run),
    // The open intents of a live run are calls under way.
    doubts: [...state.doubts.values()].filter((doubt) => !isRunning || doubt.run !== run.id),
  };
}
