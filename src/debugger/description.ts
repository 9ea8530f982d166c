import type { DebugSession } from "./session.js";

const VERBS = new Map([
  ["create", "creating"],
  ["update", "updating"],
  ["delete", "deleting"],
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
      return `before ${VERBS.get(point?.change?.action ?? String(event?.data?.action))} ${node}`;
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
