import type { JournalEvent } from "../../../journal/event.js";
import { attempt } from "../../history/attempt.js";
import { dataOf, type History } from "../../history/history.js";
import type { Viewing } from "../../history/masking/masking.js";
import type { State } from "../../state/state.js";
import { Moment, roundAround } from "./moment.js";
import { RecordedScope } from "./recorded-scope.js";

/** What one question has looked up so far. */
export class Inquiry {
  readonly #states = new Map<number, State>();
  readonly #scopes = new Map<string, RecordedScope | undefined>();

  constructor(
    readonly history: History,
    readonly viewing: Viewing,
    /** Nothing later is looked at. */
    readonly until: number,
  ) {}

  stateAt(seq: number): State {
    const state = this.#states.get(seq) ?? this.history.stateAt(seq);
    this.#states.set(seq, state);
    return state;
  }

  /** The root module while the plan that holds this event was being made. */
  whilePlanning(event: JournalEvent): RecordedScope | undefined {
    const round = roundAround(this.history, event);
    return this.#scope(event.run, round.approval ?? round.after, round);
  }

  /** The same without that plan's changes: all that can be compared where the journal has no earlier run. */
  beforePlanning(event: JournalEvent): RecordedScope | undefined {
    const round = roundAround(this.history, event);
    return this.#scope(event.run, round.approval ?? round.after);
  }

  /** Whether what was planned around this event was then carried out. */
  isApproved(event: JournalEvent): boolean {
    const { operation } = this.history.run(event.run);
    return (
      ["import", "resume", "resolve"].includes(operation) || roundAround(this.history, event).approval !== undefined
    );
  }

  /** The root module as a run left it: at its end, or if it is the event's own, before the event's round. */
  leftBy(run: string, event: JournalEvent): RecordedScope | undefined {
    return this.#scope(run, run === event.run ? roundAround(this.history, event).after : this.history.run(run).lastSeq);
  }

  /** The last time before an event that a run left this object as its configuration asked, at any address that it had. */
  lastAgreement(address: string, { seq }: JournalEvent): JournalEvent | undefined {
    for (const event of this.history.journal.events({ address, until: seq - 1, mainLine: true, descending: true })) {
      if (event.node === address && this.#isAgreement(event)) return event;
      const { movedFrom } = dataOf(event);
      if (movedFrom !== undefined && this.isApproved(event)) return this.lastAgreement(movedFrom, event);
    }
    return undefined;
  }

  #isAgreement(event: JournalEvent): boolean {
    const { run, seq, name, to } = event;
    const { action, onlyRead } = dataOf(event);
    if (to === "applied") return name !== "UNCHANGED" || action !== undefined;
    if (name !== "PLANNED" || action !== "no-op" || onlyRead) return false;
    const isNormal = this.history.journal.last({ run, name: "round.started", until: seq })?.data?.mode === "normal";
    return isNormal && this.isApproved(event);
  }

  /** The last run before this one that carried out a plan. */
  runBefore(run: string): string | undefined {
    const { firstSeq } = this.history.run(run);
    return this.history.journal.last({ name: "plan.approved", until: firstSeq })?.run;
  }

  #scope(run: string, seq: number, round?: Moment["round"]): RecordedScope | undefined {
    const key = `${run} ${seq} ${round?.after}`;
    if (!this.#scopes.has(key)) {
      const { history } = this;
      const inputs = history.inputs(run);
      const moment =
        inputs && new Moment(history, this.viewing, history.run(run), inputs, seq, () => this.stateAt(seq), round);
      this.#scopes.set(key, moment && attempt(() => RecordedScope.root(moment)));
    }
    return this.#scopes.get(key);
  }
}
