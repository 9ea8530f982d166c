import { hasTag } from "../../../machines/charts.js";
import type { History } from "../../history/history.js";
import type { Viewing } from "../../history/masking/masking.js";
import { RunModel } from "../../history/run-model.js";
import type { RunRecord } from "../../history/runs.js";
import { deferredBy } from "../../history/status.js";
import { verdictsOf } from "../../history/verdicts.js";
import type { Verdict } from "../../plan/verdict.js";
import type { DeferredWork, RecordedDiagnostic, RunEventData } from "../../records/event-data.js";
import { lastEvent, type RecordedEvent, readEvents } from "../../records/events.js";
import { recoveryRemark } from "../../records/look-text.js";
import { identical } from "../../values/identical.js";
import { MASK } from "../../values/secret-texts.js";
import { changeAtPath } from "../attribute-changes.js";
import { writtenChanges } from "../changes/attributes.js";
import type { Change, ChangedAttribute } from "../changes/change.js";
import { changes } from "../changes/changes.js";
import { keyOfChange, type PlannedChange, type PlannedRound, roundsOf } from "./rounds.js";

export interface Failure {
  /** Absent for an error of the run as a whole. */
  readonly address?: string;
  readonly errors: readonly RecordedDiagnostic[];
  /** The run went on, as after a failed `check` or under `on_failure = continue`. */
  readonly onlyWarns: boolean;
}

/** An approved operation that was not done when the run ended, or is not yet. */
export interface Leftover {
  readonly node: string;
  readonly action: string;
  readonly state: string;
}

/** What became of a doubt that an earlier call had left. */
export interface Settlement {
  readonly address: string;
  readonly outcome: string;
}

/** A root output that a run has changed. Its values are masked, but not escaped for any medium. */
export interface ChangedOutput {
  readonly name: string;
  readonly action: "create" | "update" | "delete";
  readonly before?: string;
  readonly after?: string;
}

const SETTLEMENTS = { ADOPT: "adopted", RETRY: "may be tried again", GONE: "is gone", CONFIRM: "has run" } as const;

/** One run, whole and masked. Each part is read when it is asked for, so that a huge run can be printed as it is read. */
export class RunReport {
  readonly run: RunRecord;
  #plannings?: ReadonlyMap<string, RecordedEvent>;

  /** `selector` is an id, a unique prefix or "last". */
  constructor(
    private readonly history: History,
    selector: string,
    private readonly viewing: Viewing = {},
  ) {
    this.run = history.run(selector);
  }

  /** The version of each provider, by its source. */
  providers(): Readonly<Record<string, string>> {
    return this.history.inputs(this.run.id)?.providers ?? {};
  }

  /** The later runs that went on with its work. */
  resumedBy(): string[] {
    const { history, run } = this;
    const resumes = [...readEvents(history.journal, { name: "work.resumed", after: run.lastSeq })];
    return resumes.map((event) => event.run).filter((id) => history.run(id).resumes?.includes(run.id));
  }

  /** For a resume, the first is the plan that it took up. */
  *rounds(): Iterable<PlannedRound> {
    const { history, run } = this;
    const earlier = run.resumes?.flatMap((id) => [...roundsOf(history, id)]);
    const takenUp = earlier?.findLast(({ approved }) => approved !== undefined);
    if (takenUp) yield takenUp;
    yield* roundsOf(history, run.id);
  }

  /** The values that its last plan had for a change. */
  plannedValues({ address, action }: PlannedChange): ChangedAttribute[] {
    this.#plannings ??= new Map(
      this.#events("PLANNED").map((event) => [`${event.data.action} ${keyOfChange(event)}`, event]),
    );
    const event = this.#plannings.get(`${action} ${address}`);
    const sides = event && this.history.masking.markChange(event);
    if (!sides) return [];
    const plain = writtenChanges(sides.before, sides.after, this.viewing);
    // The journal keeps no planned secret, only which ones differ.
    const secrets = (this.history.masking.shownData(event, this.viewing).changedSecrets ?? [])
      .filter((path) => !plain.some((it) => it.path === path))
      .map((path) => ({ path, before: MASK, after: MASK }));
    return [...plain, ...secrets];
  }

  outputs(): ChangedOutput[] {
    const { history, run, viewing } = this;
    const events = [...readEvents(history.journal, { run: run.id, withEffects: true })].filter(
      ({ name, effects }) => name !== "state.adopted" && effects?.some(({ kind }) => kind === "output"),
    );
    const [first, last] = [events[0], events.at(-1)];
    if (!first || !last) return [];
    const [from, to] = [history.stateAt(first.seq - 1).outputs, history.stateAt(last.seq).outputs];
    return [...new Set([...from.keys(), ...to.keys()])].sort().flatMap((name) => {
      const [old, now] = [from.get(name), to.get(name)];
      const before = old && history.masking.markOutput(name, old, first.seq);
      const after = now && history.masking.markOutput(name, now, last.seq);
      if (before && after && identical(before, after)) return [];
      const { path: _, ...sides } = changeAtPath(before, after, [], viewing);
      return { name, action: old && now ? "update" : now ? "create" : "delete", ...sides };
    });
  }

  verdicts(): Verdict[] {
    const { journal, masking } = this.history;
    return verdictsOf(journal, this.run.id).map((verdict) => masking.maskVerdict(verdict, this.viewing));
  }

  /** What it did or tried, and what it noticed that others had done. */
  changes(): Iterable<Change> {
    return changes(this.history, { run: this.run.id }, this.viewing);
  }

  settlements(): Settlement[] {
    return this.#events("ADOPT", "RETRY", "GONE", "CONFIRM").flatMap(({ name, from, address, data }) =>
      from === "inDoubt" ? { address, outcome: recoveryRemark({ name, data }) ?? SETTLEMENTS[name] } : [],
    );
  }

  /** A `check` fails in the plan and again in the apply, so each failure is told once. */
  failures(): Failure[] {
    const failures = this.#events("FAIL", "LOST", "PROVISIONED", "INVOKED", "errors.noted").flatMap(
      (event): Failure[] => {
        if (!event.data.errors?.length) return [];
        const { errors = [], onlyWarns } = this.history.masking.shownData(event, this.viewing);
        return [
          {
            address: event.address,
            errors,
            onlyWarns: onlyWarns ?? (event.name === "PROVISIONED" || event.name === "INVOKED"),
          },
        ];
      },
    );
    return [...new Map(failures.map((failure) => [JSON.stringify(failure), failure])).values()];
  }

  leftovers(): Leftover[] {
    const { history, run } = this;
    const isAtWork = run.resumes !== undefined || this.#events("plan.approved").length > 0;
    if (!isAtWork || run.status === "succeeded" || run.status === "deferred") return [];
    const model = RunModel.after(history.journal, [...(run.resumes ?? []), run.id]);
    if (run.status === "interrupted") model.noteKill();
    return model
      .operations()
      .filter(({ state, onlyWarns }) => !hasTag(state, "done") && state !== "deferred" && !onlyWarns)
      .map(({ node, plan, state }) => ({ node, action: plan.action, state }));
  }

  /** What its last plan left for a later round. */
  deferred(): readonly DeferredWork[] {
    const { history, run } = this;
    if (run.operation !== "plan") return deferredBy(history.journal, [...(run.resumes ?? []), run.id]);
    return this.#events("DEFER").flatMap(({ address, data: { deferral, waitsFor } }) =>
      deferral && waitsFor ? { address, reason: deferral, waitsFor } : [],
    );
  }

  /** Absent unless it is a drift check that came to its end. */
  driftCheck(): RunEventData["drift.checked"] | undefined {
    return lastEvent(this.history.journal, { run: this.run.id, name: "drift.checked" })?.data;
  }

  #events<Name extends RecordedEvent["name"]>(...names: Name[]): RecordedEvent<Name>[] {
    const events = names.flatMap((name) => [...readEvents(this.history.journal, { run: this.run.id, name })]);
    return events.sort((first, second) => first.seq - second.seq);
  }
}
