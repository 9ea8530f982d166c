import { formatInstance } from "../../config/address-text.js";
import type { History } from "../../history/history.js";
import type { Drift } from "../../records/event-data.js";
import { type RecordedEvent, readEvents } from "../../records/events.js";
import { declarationIdOf, parseNode } from "../../records/node-id.js";
import { episodesOf, lastEdit } from "./episodes.js";
import { leaf, originOf, type Reason, utcTime } from "./reason.js";
import type { EpisodeSubject } from "./subject.js";

/** Whether one written path is the other, or lies inside it. */
export function overlap(first: string, second: string): boolean {
  const [outer, inner] = first.length <= second.length ? [first, second] : [second, first];
  return outer === "" || (inner.startsWith(outer) && /^($|[.[])/.test(inner.slice(outer.length)));
}

/** The last event since the agreement that found drift of a wanted kind. */
export function lastDrift(
  { inquiry, episode, agreement, start }: EpisodeSubject,
  isWanted: (drift: Drift) => boolean,
): RecordedEvent | undefined {
  const wanted = { address: episode.address, after: agreement?.seq, until: start.seq, descending: true };
  for (const event of readEvents(inquiry.history.journal, wanted)) {
    const { drifted } = event.data;
    if (!drifted || !isWanted(drifted)) continue;
    if (event.run === start.run || inquiry.history.run(event.run).mainLine) return event;
  }
  return undefined;
}

/** When drift happened is not known: only between which two refreshes. */
export const noticed = ({ agreement }: EpisodeSubject, { time }: RecordedEvent): string =>
  `cairn noticed that at ${utcTime(time)}${agreement ? `; all was in order at ${utcTime(agreement.time)}` : ""}`;

/** A delete since the agreement, of a dependency whose id the object held. A cloud may take contents along. */
function containerDelete(
  { inquiry, episode, agreement }: EpisodeSubject,
  vanishing: RecordedEvent,
): RecordedEvent | undefined {
  const wanted = { name: "DESTROY", after: agreement?.seq, until: vanishing.seq } as const;
  const deletes = agreement ? [...readEvents(inquiry.history.journal, wanted)] : [];
  const object = deletes[0] && inquiry.stateAt(deletes[0].seq).objects.get(episode.address);
  return deletes.findLast((event) => {
    const { id } = event.data;
    const isDependency = object?.dependencies.includes(declarationIdOf(parseNode(event.node)) ?? "");
    return isDependency && id !== undefined && object?.attributes.includes(JSON.stringify(id));
  });
}

export function vanishingReason(subject: EpisodeSubject, vanishing: RecordedEvent): Reason {
  const { history, until } = subject.inquiry;
  const notes = [noticed(subject, vanishing)];
  const { address, run = "" } = containerDelete(subject, vanishing) ?? {};
  const [episode] = address ? episodesOf(history, address, Math.min(until, history.run(run).lastSeq)) : [];
  if (!episode) return leaf("its object had been deleted outside cairn", { notes });
  const text = `its object had vanished, perhaps along with ${address}, whose id it held`;
  return { text, notes, because: [subject.explain(episode)] };
}

/** What a command or another tool did to an object in the state. */
export function editText(history: History, edit: RecordedEvent, address: string): string {
  const isRemoval = edit.effects?.some(({ kind, key }) => kind === "remove" && key === address);
  if (edit.name === "state.adopted") {
    return `${address} was ${isRemoval ? "taken out of" : "written to"} the state file by another tool, or by hand`;
  }
  const { operation } = history.run(edit.run);
  if (operation === "taint" || operation === "untaint") return `${address} was ${operation}ed`;
  return `${address} was ${isRemoval ? "taken out of" : "written to"} the state by "${operation}"`;
}

export function editReason(history: History, edit: RecordedEvent, address: string): Reason {
  const notes =
    edit.name === "state.adopted"
      ? [`cairn noticed that at ${utcTime(edit.time)}, in run ${edit.run}`]
      : originOf(history.run(edit.run), edit.time);
  return leaf(editText(history, edit, address), { notes });
}

/** The last edit of the subject's object since the agreement. */
export function editSince({ inquiry: { history }, episode, oldAddress, agreement, start }: EpisodeSubject): Reason[] {
  for (const address of new Set([episode.facts.movedFrom ?? episode.address, formatInstance(oldAddress)])) {
    const edit = lastEdit(history, address, agreement?.seq ?? 0, start.seq);
    if (edit) return [editReason(history, edit, address)];
  }
  return [];
}
