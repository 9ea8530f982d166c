import type { History } from "../../history/history.js";
import type { Action } from "../../plan/plan.js";
import { type RecordedEvent, readEvents } from "../../records/events.js";
import { isDoubtNode } from "../../records/node-id.js";
import { unreadIn } from "../../records/unread.js";
import { compareAddresses, namesResource } from "../addresses.js";

/** What a plan had for one object. With "no-op" it only moves or is imported. */
export interface PlannedChange {
  readonly address: string;
  readonly action: Action | "invoke";
  readonly movedFrom?: string;
  readonly imported?: boolean;
}

/** One plan that a run made or carried out. */
export interface PlannedRound {
  readonly run: string;
  readonly round: number;
  /** When it was approved. Absent if it never was. */
  readonly approved?: number;
  /** When a saved plan was made. */
  readonly saved?: number;
  readonly changes: readonly PlannedChange[];
  /** How many more changes were approved. The journal hears of a saved plan's change only once the apply comes to it. */
  readonly unlisted: number;
  /** After a minimal refresh: the objects that it did not read. */
  readonly unread?: readonly string[];
}

interface Draft {
  readonly round: number;
  readonly changes: Map<string, PlannedChange>;
  approval?: RecordedEvent<"plan.approved">;
  unread?: readonly string[];
}

/** The two halves of a replacement are one change, whereas a deposed object is a change of its own, as each invocation is. */
export const keyOfChange = ({ node, address = "", data }: RecordedEvent): string =>
  node && (data.action === "invoke" || (data.action === "delete" && node.includes(" (deposed "))) ? node : address;

function take({ changes }: Draft, event: RecordedEvent): void {
  const { name, node, address, data } = event;
  if (address === undefined || (node !== undefined && isDoubtNode(node))) return;
  const key = keyOfChange(event);
  if (name === "DEFER") changes.delete(key);
  if (name !== "PLANNED" && name !== "LOAD" && name !== "change.noted") return;
  const known = changes.get(key);
  const { action = known?.action ?? "no-op", movedFrom = known?.movedFrom, imported = known?.imported } = data;
  const isChange = action !== "no-op" || movedFrom !== undefined || imported;
  if (isChange && namesResource(address)) changes.set(key, { address: key, action, movedFrom, imported });
}

function finished(run: string, { round, changes, approval, unread }: Draft): PlannedRound {
  const listed = [...changes.values()].sort((a, b) => compareAddresses(a.address, b.address));
  const operations = listed.filter(({ action }) => action !== "no-op").length;
  const saved = approval?.data.saved ? approval.data : undefined;
  const unlisted = Math.max(0, (saved?.operations ?? 0) - operations);
  return { run, round, approved: approval?.time, saved: saved?.time, changes: listed, unlisted, unread };
}

/** The plans of a run, in order. */
export function* roundsOf({ journal }: History, run: string): Iterable<PlannedRound> {
  let draft: Draft | undefined;
  for (const event of readEvents(journal, { run })) {
    if (event.name === "round.started") {
      if (draft) yield finished(run, draft);
      draft = { round: event.data.round, changes: new Map() };
    }
    // A saved plan has no start.
    if (event.name === "change.noted" || event.name === "refresh.limited" || event.name === "plan.approved")
      draft ??= { round: 1, changes: new Map() };
    if (draft && event.name === "refresh.limited") draft.unread = unreadIn(journal, event);
    if (draft && event.name === "plan.approved") draft.approval = event;
    if (draft) take(draft, event);
  }
  if (draft) yield finished(run, draft);
}
