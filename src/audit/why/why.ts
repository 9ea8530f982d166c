import { hasTag } from "../../../machines/charts.js";
import type { History } from "../../history/history.js";
import type { Viewing } from "../../history/masking/masking.js";
import type { RunRecord } from "../../history/runs.js";
import { lastEvent, type RecordedEvent, readEvents } from "../../records/events.js";
import { blockAddressOf, formatNode, tryParseNode } from "../../records/node-id.js";
import { type Episode, episodesOf, lastDeparture, lastEdit } from "./episodes.js";
import { Explainer } from "./explainer.js";
import { Inquiry } from "./inquiry.js";
import { outputStory } from "./output-story.js";
import { editText } from "./outside.js";
import { type Explanation, leaf, type Reason } from "./reason.js";

export interface Question extends Viewing {
  /** Only what this run did, or went on with. */
  readonly run?: RunRecord;
  /** As of this `seq`. */
  readonly until?: number;
}

/** The nodes that stand for the whole block of an instance. */
function nodesForWhole(address: string): string[] {
  const id = tryParseNode(address);
  if (id?.kind !== "object") return [];
  const block = blockAddressOf(id.address);
  return [formatNode({ kind: "all", block }), formatNode({ kind: "expand", block })];
}

/** The failure or skip of an instance's whole block, which then has no instances that could record it. */
function blockSetback(history: History, address: string, until: number): Episode | undefined {
  const ends = nodesForWhole(address).flatMap((node) => {
    const last = lastEvent(history.journal, { address: node, until });
    return last && hasTag(last.to, "failed") ? last : [];
  });
  const [last] = ends.toSorted((a, b) => b.seq - a.seq);
  const own = lastEvent(history.journal, { address, until });
  if (!last?.address || (own && (own.seq > last.seq || (own.run === last.run && own.to === "skipped"))))
    return undefined;
  const [episode] = episodesOf(history, last.address, until);
  return episode;
}

/** The latest episode that still means something and, unless that was a write, the last write. */
function episodesToTell(inquiry: Inquiry, address: string, run: RunRecord | undefined): Episode[] {
  const { history, until } = inquiry;
  const block = blockSetback(history, address, until);
  const found = block && (!run || block.outcome.run === run.id) ? [block] : [];
  for (const episode of episodesOf(history, address, until)) {
    if (run) return episode.outcome.run === run.id && found.length === 0 ? [episode] : found;
    const isWrite = episode.isAttempt || episode.facts.imported === true;
    // A plan that came to nothing is of interest only until there is a later one.
    if (!episode.isLatest && !inquiry.isApproved(episode.events[0] ?? episode.outcome) && !episode.isAttempt) continue;
    if (found.length === 0 || isWrite) found.push(episode);
    if (isWrite) break;
  }
  return found;
}

function departureText({ journal }: History, { run }: RecordedEvent, address: string): string {
  for (const name of ["PLANNED", "change.noted"] as const) {
    for (const event of readEvents(journal, { run, name })) {
      if (event.data.movedFrom === address) return `${address} was moved to ${event.address}`;
    }
  }
  return `${address} left the state, since it is not in the configuration`;
}

/**
 * Why an instance or a named value last changed, failed, waited or was skipped, the latest first.
 * It is empty where nothing of the kind has happened.
 */
export function why(history: History, address: string, question: Question = {}): Explanation[] {
  const { run } = question;
  const until = Math.min(question.until ?? Infinity, run?.lastSeq ?? history.journal.last()?.seq ?? 0);
  const inquiry = new Inquiry(history, question, until);
  const explainer = new Explainer(inquiry);
  const at = ({ run: id, seq, time }: RecordedEvent, reason: Reason): Explanation => ({
    run: history.run(id),
    seq,
    time,
    reason,
  });
  const episodes = episodesToTell(inquiry, address, run);
  const explanations = episodes.map((episode) => at(episode.outcome, explainer.explain(episode)));
  const edit = lastEdit(history, address, episodes[0]?.outcome.seq ?? 0, until);
  if (edit) explanations.push(at(edit, leaf(editText(history, edit, address))));
  const departure = lastDeparture(history, address, until);
  if (departure) explanations.push(at(departure, leaf(departureText(history, departure, address))));
  const id = tryParseNode(address);
  const story = id?.kind === "output" && id.module.length === 0 ? outputStory(inquiry, explainer, id.name) : undefined;
  if (story) explanations.push(at(story.event, story.reason));
  return explanations.filter((it) => !run || it.run.id === run.id).sort((a, b) => b.seq - a.seq);
}
