import { type RecordedEvent, readEvents } from "../../records/events.js";
import { isObjectNode, parseNode } from "../../records/node-id.js";
import { objectKey } from "../../state/object.js";
import { writtenChanges } from "./attributes.js";
import type { OwnChange } from "./change.js";
import type { Search } from "./search.js";

type Intent = RecordedEvent<"INVOKE">;

function endingOf({ history }: Search, { node, address, seq, run }: Intent): Pick<OwnChange, "outcome" | "notes"> {
  for (const event of readEvents(history.journal, { address, after: seq })) {
    if (event.name === "LOST" && event.node === node && event.run === run && history.run(run).status === "running")
      return { outcome: "in_doubt", notes: [] };
    if (!event.effects?.some(({ kind, key }) => kind === "settle" && key === node)) continue;
    const [error] = history.masking.maskEvent(event).data.errors ?? [];
    if (error) return { outcome: "failed", notes: [`Error: ${error.summary}`] };
    if (event.name === "INVOKED") return { outcome: "done", notes: [] };
    const [outcome, answer] =
      event.name === "CONFIRM" ? (["done", "had run"] as const) : (["not_made", "may run again"] as const);
    return { outcome, notes: [`it was cut off; a person said in run ${event.run} that it ${answer}`] };
  }
  return { outcome: history.run(run).status === "running" ? "running" : "in_doubt", notes: [] };
}

/** One run of an action, with its arguments and what came of it. */
export function* invocationIn(search: Search, intent: Intent): Iterable<OwnChange> {
  const { seq, time, address } = intent;
  const asked = search.overlaps(time, time) && search.history.masking.markChange(intent);
  if (!asked) return;
  const id = parseNode(intent.node);
  const occasion = isObjectNode(id) ? id.occasion : undefined;
  const { outcome, notes } = endingOf(search, intent);
  yield {
    kind: "write",
    seq,
    time,
    address,
    action: "invoke",
    outcome,
    run: search.run(intent.run),
    attributes: writtenChanges(asked.before, asked.after, search.viewing),
    notes: [...(occasion ? [`for the ${occasion.event} of ${objectKey(occasion.caller)}`] : []), ...notes],
  };
}
