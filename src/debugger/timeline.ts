import type { JournalEvent } from "../../journal/event.js";
import type { InstanceAddress } from "../config/address.js";
import { parseInstance } from "../config/address-text.js";
import type { History } from "../history/history.js";
import type { Viewing } from "../history/masking/masking.js";
import { RunStates } from "../history/run-states.js";
import { effectsOf } from "../state/history.js";
import type { StoredObject } from "../state/object.js";
import type { State } from "../state/state.js";
import { diagnosticsOf, fail } from "../syntax/diagnostic.js";
import type { SourceFile } from "../syntax/source.js";
import type { Value } from "../values/value.js";
import { positionOfStop, type StepKind, type Stop } from "./stop.js";

const UNDER_WAY = new Set(["applying", "written", "provisioning", "preparing", "destroying", "reading"]);

/** The events of one run, and the stops among them. A live run's grows. */
export class Timeline {
  /** Those of `step`'s kind, and the failures. */
  readonly stops: Stop[] = [];
  readonly #events: JournalEvent[] = [];
  readonly #inherited: readonly JournalEvent[];
  /** The named values and providers: the nodes that are about no instance. */
  readonly #declarations = new Set<string>();
  #values = new WeakMap<StoredObject, Value>();
  #states?: RunStates;
  #revision = 0;

  constructor(
    readonly history: History,
    readonly run: { readonly id: string; readonly resumes?: readonly string[] },
    readonly stepKind: StepKind,
  ) {
    this.#inherited = (run.resumes ?? []).flatMap((id) => [...history.journal.events({ run: id })]);
    this.catchUp();
  }

  get start(): Stop {
    return { kind: "start", event: this.#events.find(({ name }) => name === "run.inputs") };
  }

  get end(): Stop {
    return { kind: "end", event: this.#events.at(-1) };
  }

  /** Reads what the journal has gained. */
  catchUp(): void {
    const revision = this.history.masking.catchUp();
    if (revision !== this.#revision) this.#values = new WeakMap();
    this.#revision = revision;
    for (const event of this.history.journal.events({ run: this.run.id, after: this.#events.at(-1)?.seq })) {
      const { name, node, from, data } = event;
      this.#events.push(event);
      if (node === undefined) continue;
      if (data?.chart === "value" || data?.chart === "provider") this.#declarations.add(node);
      // A live plan holds a node after its "PLAN", so only the outcomes are in the order of the steps.
      const isPlanned = from === "planning" && name !== "SKIP";
      if (this.stepKind === "plan" ? isPlanned : name === "APPLY" || name === "DESTROY") {
        const stop = this.#stopAt(this.stepKind, event);
        if (stop.address) this.stops.push(stop);
      }
      if (name === "FAIL" || (name === "LOST" && data?.errors)) this.stops.push(this.#stopAt("failure", event));
    }
  }

  at(seq: number): Stop {
    const event = this.#events.find((it) => it.seq === seq);
    if (event) return this.#stopAt("event", event);
    const [first, last] = [this.#events[0]?.seq, this.#events.at(-1)?.seq];
    return fail(`This run has no seq ${seq}`, `Its events lie from ${first} to ${last}. "cairn log" lists them.`);
  }

  /**
   * What has happened at a stop, the events of resumed runs included. A live run pauses only once the calls
   * under way have ended, so a recorded one counts their outcomes too. `goto` is exact.
   */
  seenAt(stop: Stop): JournalEvent[] {
    const position = positionOfStop(stop);
    const seen = this.#events.filter(({ seq }) => seq <= position);
    const underWay = new Set<string | undefined>();
    const note = ({ node, to = "" }: JournalEvent): unknown =>
      UNDER_WAY.has(to) ? underWay.add(node) : underWay.delete(node);
    if (stop.kind !== "event") seen.forEach(note);
    for (const event of this.#events.slice(seen.length)) {
      if (underWay.size === 0) break;
      if (!underWay.has(event.node)) continue;
      seen.push(event);
      note(event);
    }
    return [...this.#inherited, ...seen];
  }

  /** `seen` is what `seenAt` gave for the stop. */
  stateAt(stop: Stop, seen: readonly JournalEvent[]): State {
    const position = Math.floor(positionOfStop(stop));
    this.#states ??= new RunStates(this.history, { firstSeq: this.#events[0]?.seq ?? 0 });
    const state = this.#states.at(position);
    for (const event of seen.filter(({ seq }) => seq > position)) {
      for (const effect of effectsOf(this.history.journal, event)) state.apply(effect);
    }
    return state;
  }

  /** Decoded once, since most objects are the same at every stop. */
  decode(object: StoredObject): Value {
    const value = this.#values.get(object) ?? this.history.masking.markObject(object, this.#events.at(-1)?.seq ?? 0);
    this.#values.set(object, value);
    return value;
  }

  /** The value of an object or a named value, with a mark on all that the run's views mask. */
  mark(address: string, value: Value): Value {
    return this.history.masking.mark(address, value, this.#events.at(-1)?.seq ?? 0);
  }

  /** A file of the run's, with the secrets in it hidden. */
  hideIn(file: SourceFile, viewing: Viewing): SourceFile {
    const inputs = this.history.inputs(this.run.id);
    return inputs ? this.history.masking.hideIn(file, inputs, viewing) : file;
  }

  /** The object that a node went on to store. */
  outcomeOf({ node, seq }: JournalEvent): StoredObject | undefined {
    const stores = (event: JournalEvent): boolean =>
      event.node === node && event.seq > seq && Boolean(event.effects?.some(({ kind }) => kind === "put"));
    const event = this.#events.find(stores);
    const effects = event ? effectsOf(this.history.journal, event) : [];
    return effects.findLast((effect) => effect.kind === "put")?.object;
  }

  #stopAt(kind: Stop["kind"], event: JournalEvent): Stop {
    const { node, address } = event;
    const isInstance = node !== undefined && address !== undefined && !this.#declarations.has(node);
    return { kind, node, event, address: isInstance ? instanceNamed(address) : undefined };
  }
}

/** A placeholder for unknown keys has no address that could be read back. */
function instanceNamed(text: string): InstanceAddress | undefined {
  try {
    return parseInstance(text);
  } catch (caught) {
    diagnosticsOf(caught);
    return undefined;
  }
}
