import type { JournalEvent } from "../../journal/event.js";
import type { Journal } from "../../journal/journal.js";
import { formatInstance } from "../config/address-text.js";
import type { ProjectReader } from "../engine/api.js";
import { markedOutput, markedValueOf, maskEcho } from "../plan/object-value.js";
import type { RecordedGraph, RunEventData } from "../records/event-data.js";
import { decodeEvent, type RecordedEvent } from "../records/events.js";
import { stateAt } from "../state/history.js";
import type { StoredObject } from "../state/object.js";
import { secretPathsOf } from "../state/object-secrets.js";
import type { State, StoredOutput } from "../state/state.js";
import { fail } from "../syntax/diagnostic.js";
import { markPaths } from "../values/marks.js";
import { stepKey } from "../values/path.js";
import { isContainer, SENSITIVE, sizeOf, type Value } from "../values/value.js";
import { valueAt } from "../values/walk.js";
import { attempt } from "./attempt.js";
import type { Viewing } from "./attribute-changes.js";
import { RunInputs } from "./inputs.js";
import { type RunRecord, recordOf, runNamed } from "./runs.js";
import { shownCommand } from "./secrecy/commands.js";
import { Secrecy } from "./secrecy/secrecy.js";

export interface RecordedWalk {
  readonly seq: number;
  readonly phase: RunEventData["walk.started"]["phase"];
  graph(): RecordedGraph;
}

export const dataOf = (event: JournalEvent): RecordedEvent["data"] => decodeEvent(event).data;

/** An event's data as it may be shown. */
export const shownData = (
  { secrecy }: History,
  event: JournalEvent,
  { showSensitive }: Viewing,
): RecordedEvent["data"] => (showSensitive ? dataOf(event) : secrecy.maskEvent(decodeEvent(event)).data);

const hasContent = (value: Value | undefined): boolean =>
  value !== undefined && (isContainer(value) ? sizeOf(value) > 0 : value.kind !== "null");

function shownRun(run: RunRecord): RunRecord {
  const command = shownCommand(run);
  return command === run.command ? run : { ...run, command };
}

/** A journal, read as the record of runs. It needs no configuration, provider or lock. */
export class History {
  readonly #inputs = new Map<number, RunInputs>();

  /** Decides what is masked. */
  readonly secrecy: Secrecy;

  /** `present` gives the current state, which may hold what another tool has written since the last run. */
  constructor(
    readonly journal: Journal,
    present?: () => State | undefined,
  ) {
    const current = (): State => present?.() ?? stateAt(journal, journal.last()?.seq ?? 0);
    this.secrecy = new Secrecy(journal, (event) => this.#inputsIn(event), current);
  }

  /** Oldest first. */
  runs(): RunRecord[] {
    return this.journal.runs().map((summary) => shownRun(recordOf(this.journal, summary)));
  }

  /** By id, unique prefix or "last". */
  run(selector: string): RunRecord {
    const { journal } = this;
    const summary = journal.run(selector) ?? journal.run(runNamed(journal, selector));
    return shownRun(recordOf(journal, summary ?? fail(`Run ${selector} is gone`, "The journal was pruned meanwhile.")));
  }

  /** The moment that a `seq` or the end of a run stands for. A run's id begins with a zero, and no `seq` does. */
  moment(text: string): number {
    if (!/^(0|[1-9]\d*)$/.test(text)) return this.run(text).lastSeq;
    const last = this.journal.last()?.seq ?? 0;
    return Number(text) <= last ? Number(text) : fail(`There is no seq ${text}`, `The journal ends at seq ${last}.`);
  }

  /** Absent for a run that loaded no configuration, such as an edit of the state. */
  inputs(run: string): RunInputs | undefined {
    const [event] = this.journal.events({ run, name: "run.inputs", limit: 1 });
    return event && this.#inputsIn(event);
  }

  walks(run: string): RecordedWalk[] {
    return [...this.journal.events({ run, name: "walk.started" })].map(({ seq, data, values }) => ({
      seq,
      phase: (data as RunEventData["walk.started"]).phase,
      graph: () => JSON.parse(this.journal.value(values?.graph ?? "")),
    }));
  }

  /** As it was after this event. */
  stateAt(seq: number): State {
    const state = stateAt(this.journal, seq);
    this.secrecy.noteState(state, seq);
    return state;
  }

  /** A stored object as a value with a mark on all that is masked, typed as the run nearest to this `seq` knew it. */
  valueOf(object: StoredObject, seq: number): Value {
    const name = "run.inputs";
    const nearby = [this.journal.last({ name, until: seq }), ...this.journal.events({ name, after: seq, limit: 1 })];
    const inputs = nearby.map((event) => event && this.#inputsIn(event)).find((it) => it?.typeOf(object.address));
    // Older versions of Terraform leave what the schema calls sensitive out of the state's list.
    const listed = new Set(object.sensitivePaths.map(([first]) => first && stepKey(first)));
    const unlisted = inputs?.secretsOf(object.address).filter((attribute) => !listed.has(attribute)) ?? [];
    const value = markedValueOf(object, inputs?.typeOf(object.address));
    const paths = unlisted.map((attribute) => [{ attribute }]).filter((path) => hasContent(valueAt(value, path)));
    const marked = markPaths(value, [...paths, ...secretPathsOf(object)], SENSITIVE);
    return maskEcho({ after: this.secrecy.mark(formatInstance(object.address), marked, seq) }).after;
  }

  /** The same for a root output. */
  outputOf(name: string, output: StoredOutput, seq: number): Value {
    return this.secrecy.mark(`output.${name}`, markedOutput(output), seq);
  }

  #inputsIn(event: JournalEvent): RunInputs {
    const inputs = this.#inputs.get(event.seq) ?? new RunInputs(this.journal, event);
    this.#inputs.set(event.seq, inputs);
    return inputs;
  }
}

/**
 * Runs `use` with a project's whole history, which a shared journal fetches first. It takes no lock, and works even
 * where the state file cannot be used.
 */
export const withHistory = <Result>(
  project: Pick<ProjectReader, "reading">,
  use: (history: History) => Result | Promise<Result>,
): Promise<Result> =>
  project.reading((store) => use(new History(store.journal, () => attempt(() => store.state))), { history: true });
