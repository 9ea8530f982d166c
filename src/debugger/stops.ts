import { hasUnknownKey, type InstanceAddress } from "../config/address.js";
import type { PausePoint } from "../engine/walk/pauses.js";
import type { RecordedRun, RunPosition } from "../history/recorded-run.js";
import { isTransition, type RecordedEvent, type Transition } from "../records/events.js";
import { isObjectNode, parseNode } from "../records/node-id.js";
import { fail } from "../syntax/diagnostic.js";

/** What a session pauses before: writes, or in a run that only plans, the planning of each instance. */
export type StepKind = "write" | "plan";

/** A place in a run where a session can stand. */
export interface Stop {
  /** A "write" or "plan" stop lies before its event, and the others after theirs. Only `goto` leads to an "event". */
  readonly kind: StepKind | "failure" | "start" | "end" | "event";
  readonly node?: string;
  readonly address?: InstanceAddress;
  /** Absent at the present of a live run. */
  readonly event?: RecordedEvent;
  /** Present where a live run holds a node. */
  readonly point?: PausePoint;
}

/** Orders the stops of a run. A stop before an event lies between that `seq` and the one before. */
export function orderOf({ kind, event }: Stop): number {
  if (!event) return Number.POSITIVE_INFINITY;
  return kind === "write" || kind === "plan" ? event.seq - 0.5 : event.seq;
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
  write: ({ name }) => name === "APPLY" || name === "DESTROY",
};

const isFailure = ({ name, data }: Transition): boolean =>
  name === "FAIL" || (name === "LOST" && data.errors !== undefined);

/** The stops among the events of a run. */
export class RecordedStops {
  /** The steps and the failures, in the order of their events. */
  readonly all: Stop[] = [];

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
    for (const transition of this.run.catchUp().filter(isTransition)) {
      const step = IS_STEP[this.stepKind](transition) ? stopAt(this.stepKind, transition) : undefined;
      if (step?.address) this.all.push(step);
      if (isFailure(transition)) this.all.push(stopAt("failure", transition));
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
}
