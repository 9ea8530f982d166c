import { hasTag } from "../../machines/charts.js";
import { type RecordedEvent, readEvents } from "../records/events.js";
import { effectsOf } from "../state/history.js";
import type { StoredObject } from "../state/object.js";
import type { State } from "../state/state.js";
import type { SourceFile } from "../syntax/source.js";
import type { Value } from "../values/value.js";
import type { History } from "./history.js";
import type { Viewing } from "./masking/masking.js";
import { RunModel } from "./run-model.js";
import { RunStates } from "./run-states.js";
import type { RunRecord } from "./runs.js";

/** A moment of a run. */
export interface RunPosition {
  /** The last event that has happened. */
  readonly seq: number;
  /** Whether the writes and reads that are under way at that event have ended too, as they have when a live run pauses. */
  readonly isSettled: boolean;
}

/** One run, for a reader that moves back and forth in it. A live run's record grows. */
export class RecordedRun {
  readonly id: string;
  /** The run's own events, without those that it inherited. */
  readonly events: RecordedEvent[] = [];
  readonly #start: RunModel;
  #states?: RunStates;
  #values = new WeakMap<StoredObject, Value>();
  #maskingRevision = 0;

  /** A live run comes without a `status`. */
  constructor(
    readonly history: History,
    private readonly run: Pick<RunRecord, "id" | "resumes"> & Partial<Pick<RunRecord, "status">>,
  ) {
    this.id = run.id;
    this.#start = RunModel.atStartOf(history.journal, run);
  }

  get #lastSeq(): number {
    return this.events.at(-1)?.seq ?? 0;
  }

  /** Reads the events that the journal has gained, and gives them. */
  catchUp(): RecordedEvent[] {
    const { journal, masking } = this.history;
    const revision = masking.catchUp();
    if (revision !== this.#maskingRevision) this.#values = new WeakMap();
    this.#maskingRevision = revision;
    const gained = [...readEvents(journal, { run: this.id, after: this.#lastSeq })];
    for (const event of gained) this.events.push(event);
    return gained;
  }

  modelAt(position: RunPosition): RunModel {
    const model = this.#start.copy();
    for (const event of this.#eventsAt(position)) model.take(event);
    if (position.isSettled && position.seq >= this.#lastSeq && this.run.status === "interrupted") model.noteKill();
    return model;
  }

  stateAt(position: RunPosition): State {
    this.#states ??= new RunStates(this.history, { firstSeq: this.events[0]?.seq ?? 0 });
    const state = this.#states.at(position.seq);
    for (const event of this.#eventsAt(position).filter(({ seq }) => seq > position.seq)) {
      for (const effect of effectsOf(this.history.journal, event)) state.apply(effect);
    }
    return state;
  }

  /** The object that a node went on to store after one of its events. */
  outcomeOf({ node, seq }: RecordedEvent): StoredObject | undefined {
    const stores = (event: RecordedEvent): boolean =>
      event.node === node && event.seq > seq && Boolean(event.effects?.some(({ kind }) => kind === "put"));
    const event = this.events.find(stores);
    const effects = event ? effectsOf(this.history.journal, event) : [];
    return effects.findLast((effect) => effect.kind === "put")?.object;
  }

  /** A stored object as a marked value. Each is decoded once, since most objects are the same at every moment. */
  markObject(object: StoredObject): Value {
    const value = this.#values.get(object) ?? this.history.masking.markObject(object, this.#lastSeq);
    this.#values.set(object, value);
    return value;
  }

  /** The value of an object or a named value, with a mark on all that views of this run mask. */
  mark(address: string, value: Value): Value {
    return this.history.masking.mark(address, value, this.#lastSeq);
  }

  /** One of the run's files, with the secrets in it hidden. */
  hideIn(file: SourceFile, viewing: Viewing): SourceFile {
    const inputs = this.history.inputs(this.id);
    return inputs ? this.history.masking.hideIn(file, inputs, viewing) : file;
  }

  /** The events up to a position and, if it is settled, the later ones that end the calls under way. */
  #eventsAt({ seq, isSettled }: RunPosition): RecordedEvent[] {
    const happened = this.events.filter((event) => event.seq <= seq);
    if (!isSettled) return happened;
    const underWay = new Set<string | undefined>();
    const note = ({ node, to }: RecordedEvent): void => {
      if (hasTag(to, "underWay")) underWay.add(node);
      else underWay.delete(node);
    };
    happened.forEach(note);
    for (const event of this.events.slice(happened.length)) {
      if (underWay.size === 0) break;
      if (!underWay.has(event.node)) continue;
      happened.push(event);
      note(event);
    }
    return happened;
  }
}
