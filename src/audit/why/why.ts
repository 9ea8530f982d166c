import type { JournalEvent } from "../../../journal/event.js";
import { dataOf, type History } from "../../history/history.js";
import type { Viewing } from "../../history/masking/masking.js";
import type { RunRecord } from "../../history/runs.js";
import { withoutKeys } from "../addresses.js";
import { type Episode, episodesOf, lastDeparture, lastEdit } from "./episodes.js";
import { Inquiry } from "./inquiry.js";
import { outputStory } from "./output-story.js";
import { editText } from "./outside.js";
import { type Explanation, leaf, type Reason } from "./reason.js";
import { Teller } from "./story.js";

export interface Question extends Viewing {
  /** Only what this run did, or went on with. */
  readonly run?: RunRecord;
  /** As of this `seq`. */
  readonly until?: number;
}

/** A block that fails or is skipped as a whole has no instances to record that. */
function blockSetback(history: History, address: string, until: number): Episode | undefined {
  const block = withoutKeys(address);
  const ends = [`${block} (all)`, `${block} (expand)`].flatMap((node) => {
    const last = history.journal.last({ address: node, until });
    return last?.to === "failed" || last?.to === "skipped" ? last : [];
  });
  const [last] = ends.toSorted((a, b) => b.seq - a.seq);
  const own = history.journal.last({ address, until });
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

function departureText({ journal }: History, { run }: JournalEvent, address: string): string {
  for (const name of ["PLANNED", "change.noted"]) {
    for (const event of journal.events({ run, name })) {
      if (dataOf(event).movedFrom === address) return `${address} was moved to ${event.address}`;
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
  const teller = new Teller(inquiry);
  const at = ({ run: id, seq, time }: JournalEvent, reason: Reason): Explanation => ({
    run: history.run(id),
    seq,
    time,
    reason,
  });
  const episodes = episodesToTell(inquiry, address, run);
  const explanations = episodes.map((episode) => at(episode.outcome, teller.tell(episode)));
  const edit = lastEdit(history, address, episodes[0]?.outcome.seq ?? 0, until);
  if (edit) explanations.push(at(edit, leaf(editText(history, edit, address))));
  const departure = lastDeparture(history, address, until);
  if (departure) explanations.push(at(departure, leaf(departureText(history, departure, address))));
  const output = /^output\.(.+)$/.exec(address)?.[1];
  const story = output === undefined ? undefined : outputStory(inquiry, teller, output);
  if (story) explanations.push(at(story.event, story.reason));
  return explanations.filter((it) => !run || it.run.id === run.id).sort((a, b) => b.seq - a.seq);
}
