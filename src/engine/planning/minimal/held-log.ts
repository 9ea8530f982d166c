import type { NewEvent } from "../../../../journal/event.js";
import type { RunLog } from "../../../store/store.js";
import { heldEvents } from "../../../system/waits.js";

type Log = Pick<RunLog, "record">;

/** Keeps the events of a pass back until it is known to stand, so that the journal holds one plan for each round. */
export class HeldLog implements Log {
  #held: Parameters<Log["record"]>[] = [];
  #hasWalkStarted = false;

  constructor(private readonly log: Log | undefined) {}

  /** The nodes whose failure has failed the plan. */
  get failedNodes(): string[] {
    return this.#held.flatMap(([{ name, node, data }]) => (name === "FAIL" && node && !data?.onlyWarns ? node : []));
  }

  record(...entry: Parameters<Log["record"]>): void {
    const [event] = entry;
    const { name } = event;
    // Every pass walks the same graph.
    if (name === "walk.started" && this.#hasWalkStarted) return;
    this.#hasWalkStarted ||= name === "walk.started";
    if (name === "walk.started" || name === "run.waiting") this.log?.record(...entry);
    else {
      this.#held.push(entry);
      heldEvents.publish(event);
    }
  }

  discard(): void {
    this.#held = [];
  }

  release(isUnread: (node: string) => boolean): void {
    for (const [event, effects] of this.#held)
      this.log?.record(event.node !== undefined && isUnread(event.node) ? asUnread(event) : event, effects);
    this.discard();
  }
}

/** The id on a "PLAN" would say that a read follows. */
function asUnread(event: NewEvent): NewEvent {
  if (event.name === "PLAN") return { ...event, data: undefined };
  return event.name === "PLANNED" ? { ...event, data: { ...event.data, notRefreshed: true } } : event;
}
