import { eventsAbout } from "../audit/change.js";
import { originOf } from "../audit/why/reason.js";
import { why } from "../audit/why/why.js";
import { shownData } from "../history/history.js";
import type { RecordedEvent } from "../records/events.js";
import { nodeDiff } from "./node-diff.js";
import { ownNode } from "./node-name.js";
import type { NodeDetail, NodeError } from "./protocol.js";
import type { RunView } from "./run-view.js";

/** What tells an old object from the instance's own node. A key cannot end so. */
const ROLE = / \((?:old|deposed \w+)\)$/;

export function nodeDetail(view: RunView, node: string, seq: number): NodeDetail {
  const { history, run, states, viewing } = view;
  history.masking.catchUp();
  const address = node.replace(ROLE, "");
  const events = eventsAbout(history, run, address).filter((event) => ownNode(event.node ?? "") === node);
  const past = events.filter((event) => event.seq <= seq);
  const last = past.at(-1);
  const own = why(history, address, { ...viewing, run, until: seq });
  const earlier = own.length > 0 ? [] : why(history, address, { ...viewing, until: run.firstSeq });
  return {
    transitions: events
      .filter((event) => event.run === run.id)
      .map(({ seq, time, name, from = "", to = "" }) => ({ seq, time, event: name, from, to })),
    changes: nodeDiff(view, node, address, past),
    errors: errorsOf(last && shownData(history, last, viewing)),
    why: own.map(({ reason }) => reason),
    earlier: earlier.map(({ reason, run, time }) => ({
      ...reason,
      notes: [...originOf(run, time), ...(reason.notes ?? [])],
    })),
    stored: states.attributesAt(node, seq),
  };
}

const errorsOf = (data: RecordedEvent["data"] | undefined): NodeError[] =>
  (data?.errors ?? []).map(({ summary, detail, file, line }) => ({
    summary,
    detail,
    place: file && [file, line].filter(Boolean).join(":"),
  }));
