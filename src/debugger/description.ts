import { recoveryRemark } from "../records/look-text.js";
import { withoutDoubt } from "../records/node-id.js";
import type { DebugSession } from "./session.js";
import { nodeNameAt, orderOf } from "./stops.js";

const VERBS = new Map([
  ["create", "creating"],
  ["update", "updating"],
  ["delete", "deleting"],
  ["invoke", "invoking"],
]);

function placeIn({ moment, setting }: DebugSession): string {
  const { kind, node, event, point } = moment.stop;
  switch (kind) {
    case "start":
      return "at the start of the run";
    case "end":
      return setting.live ? 'at the end of the run, which "continue" closes' : "at the end of the run";
    case "plan":
      return `before planning ${node}`;
    case "write":
      return `before ${VERBS.get(String(point?.invocation ? "invoke" : (point?.change ?? event?.data)?.action))} ${node}`;
    case "value":
      return `after evaluating ${nodeNameAt(moment.stop)}`;
    case "failure":
      return `after the failure of ${node}`;
    case "event":
      return node === undefined ? `after ${event?.name}` : `after ${node} went from ${event?.from} to ${event?.to}`;
  }
}

/** Where a session stands, as the words after "Paused". The present of a live run has no `seq` yet. */
export function describeStop(session: DebugSession): string {
  const seq = session.moment.stop.event?.seq;
  return (
    placeIn(session) + (seq === undefined ? "" : ` (${session.isLookingBack ? "looking back at " : ""}seq ${seq})`)
  );
}

/** What this run has recorded, up to the stop, of looking for the paused node's object and of settling its doubt. */
export function recoveryRemarks({ moment: { stop }, setting }: DebugSession): string[] {
  const { events, history } = setting.recording;
  const until = Math.ceil(orderOf(stop));
  const own = stop.node && withoutDoubt(stop.node);
  return events
    .filter(({ node, seq }) => node !== undefined && seq <= until && withoutDoubt(node) === own)
    .flatMap((event) => recoveryRemark({ name: event.name, data: history.masking.shownData(event, setting) }) ?? []);
}
