import { hasUnknownKey, type InstanceAddress, type ModuleAddress } from "../config/address.js";
import type { PausePoint } from "../engine/walk/pauses.js";
import { utcText } from "../history/outside.js";
import type { RecordedRun, RunPosition } from "../history/recorded-run.js";
import type { WalkPhase } from "../records/event-data.js";
import { isTransition, type RecordedEvent, type Transition } from "../records/events.js";
import { formatNode, isObjectNode, type NamedNode, parseNode } from "../records/node-id.js";
import { fail } from "../syntax/diagnostic.js";

/** What a session pauses before: writes, or in a run that only plans, the planning of each instance. */
export type StepKind = "write" | "plan";

/** A run evaluates its named values in each of its walks. A session stops at them in the walks that it steps through. */
export const STEPPED_PHASE: Record<StepKind, WalkPhase> = { write: "apply", plan: "plan" };

/** A place in a run where a session can stand. */
export interface Stop {
  /** A "write" or "plan" stop lies before its event, and the others after theirs. Only `goto` leads to an "event". */
  readonly kind: StepKind | "value" | "failure" | "start" | "end" | "event";
  readonly node?: string;
  readonly address?: InstanceAddress;
  /** For a named value: its module instance. The journal does not say in which one it failed. */
  readonly module?: ModuleAddress;
  /** Orders the stops of one event: above 0, and up to 1. */
  readonly turn?: number;
  /** Absent at the present of a live run. */
  readonly event?: RecordedEvent;
  /** Present where a live run holds a node. */
  readonly point?: PausePoint;
}

/** Orders the stops of a run. A stop before an event lies between that `seq` and the one before. */
export function orderOf({ kind, event, turn = 0 }: Stop): number {
  if (!event) return Number.POSITIVE_INFINITY;
  return kind === "write" || kind === "plan" ? event.seq - 0.5 : event.seq + turn / 4;
}

/** The variable, local or output that a stop is at, with the keys of its module where they are known. A variable's rules count as it. */
export function namedValueAt({ node, module }: Pick<Stop, "node" | "module">): NamedNode | undefined {
  const id = node === undefined ? undefined : parseNode(node);
  if (id?.kind !== "variable" && id?.kind !== "validation" && id?.kind !== "local" && id?.kind !== "output")
    return undefined;
  return { kind: id.kind === "validation" ? "variable" : id.kind, module: module ?? id.module, name: id.name };
}

/** A stop's node as a user names it. That of a named value lacks the keys of its module. */
export function nodeNameAt({ node, module }: Stop): string | undefined {
  const id = node !== undefined && module?.length ? parseNode(node) : undefined;
  return id && module && "name" in id ? formatNode({ ...id, module }) : node;
}

/** A live run pauses only once the calls under way have ended, so a recorded stop counts their outcomes too. `goto` is exact. */
export const positionAt = (stop: Stop): RunPosition => ({
  seq: Math.floor(orderOf(stop)),
  isSettled: stop.kind !== "event",
});

/** A placeholder for unknown keys is no instance that an expression could be evaluated in. */
function instanceOf(node: string): InstanceAddress | undefined {
  const id = parseNode(node);
  return isObjectNode(id) && !hasUnknownKey(id.address) ? id.address : undefined;
}

function stopAt(kind: Stop["kind"], event: RecordedEvent): Stop {
  const { node } = event;
  return { kind, node, event, address: node === undefined ? undefined : instanceOf(node) };
}

const IS_STEP: Record<StepKind, (transition: Transition) => boolean> = {
  // A live plan holds a node after its "PLAN", so only the outcomes are in the order of the steps.
  plan: ({ name, from }) => from === "planning" && name !== "SKIP",
  write: ({ name }) => name === "APPLY" || name === "DESTROY" || name === "INVOKE",
};

const isEvaluation = ({ name, data }: Transition): boolean =>
  data.chart === "value" && (name === "PLANNED" || name === "APPLIED" || name === "DEFER");

const isFailure = ({ name, data }: Transition): boolean =>
  name === "FAIL" || (name === "LOST" && data.errors !== undefined);

/** The stops among the events of a run. */
export class RecordedStops {
  /** The steps and the failures, in the order of their events. */
  readonly all: Stop[] = [];
  /** The evaluations of named values and the like, each for all the instances of its module. */
  readonly values: Stop[] = [];
  #phase?: WalkPhase;

  constructor(
    private readonly run: RecordedRun,
    readonly stepKind: StepKind,
  ) {
    this.catchUp();
  }

  get start(): Stop {
    return { kind: "start", event: this.run.events.find(({ name }) => name === "run.inputs") };
  }

  get end(): Stop {
    return { kind: "end", event: this.run.events.at(-1) };
  }

  /** Reads what the run has recorded meanwhile. */
  catchUp(): void {
    for (const event of this.run.catchUp()) {
      if (event.name === "walk.started") this.#phase = event.data.phase;
      if (!isTransition(event)) continue;
      const step = IS_STEP[this.stepKind](event) ? stopAt(this.stepKind, event) : undefined;
      if (step?.address) this.all.push(step);
      if (isFailure(event)) this.all.push(stopAt("failure", event));
      if (isEvaluation(event) && this.#phase === STEPPED_PHASE[this.stepKind])
        this.values.push({ kind: "value", node: event.node, event });
    }
  }

  /** The stop just after any event of the run. */
  after(seq: number): Stop {
    const { events } = this.run;
    const event = events.find((it) => it.seq === seq);
    if (event) return stopAt("event", event);
    const [first, last] = [events[0]?.seq, events.at(-1)?.seq];
    return fail(`This run has no seq ${seq}`, `Its events lie from ${first} to ${last}. "cairn log" lists them.`);
  }

  /** After the run's last event up to a time. */
  atTime(time: number): Stop {
    const { events } = this.run;
    const event = events.findLast((it) => it.time <= time);
    if (event) return stopAt("event", event);
    return fail(`This run had not begun by ${utcText(time)}`, `It began at ${utcText(events[0]?.time ?? time)}.`);
  }
}
