import type { JournalEvent } from "../../journal/event.js";
import { attributeChanges } from "../audit/attribute-changes.js";
import { changeAt, changeIn } from "../audit/change.js";
import { maskEcho } from "../plan/object-value.js";
import type { Value } from "../values/value.js";
import type { ChangeRow } from "./protocol.js";
import type { RunView } from "./run-view.js";

const isWithin = (inner: string, outer: string): boolean =>
  inner.startsWith(outer) && /^(?:$|[.[])/.test(inner.slice(outer.length));

/** What is planned for a node, or has been done, as of the last of its events. What forces a replacement comes first. */
export function nodeDiff(view: RunView, node: string, address: string, events: readonly JournalEvent[]): ChangeRow[] {
  const last = events.at(-1);
  const change = last && changeAt(view.history, view.run, { node, address }, last.seq);
  if (!change) return [];
  // The write of a replacement starts from nothing, and only its plan shows what is being replaced.
  const plan = events.findLast(({ to, values }) => to === "planned" && values?.before);
  const planned = { ...change, before: (plan && changeIn(view.history, plan))?.before ?? change.before };
  const { before, after } = (last.to === "applied" && written(view, node, last.seq)) || planned;
  return attributeChanges(before, after, view.viewing)
    .map((it) => ({
      ...it,
      forcesReplacement: change.forcedBy?.some((path) => isWithin(it.path, path) || isWithin(path, it.path)) ?? false,
    }))
    .sort((a, b) => Number(b.forcesReplacement) - Number(a.forcesReplacement));
}

/** Unlike a recorded change, the state has what was unknown and what is sensitive. */
function written(
  { history, states }: RunView,
  node: string,
  seq: number,
): { before?: Value; after: Value } | undefined {
  const approval = history.journal.last({ name: "plan.approved", until: seq });
  const after = states.valueAt(node, seq);
  return approval && after && maskEcho({ before: states.valueAt(node, approval.seq), after });
}
