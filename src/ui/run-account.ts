import type { History } from "../history/history.js";
import { type EventName, type RecordedEvent, readEvents } from "../records/events.js";

const TOLD: readonly EventName[] = [
  "drift.checked",
  "refresh.limited",
  "journal.pruned",
  "journal.redacted",
  "work.abandoned",
];

const counted = (count: number, noun: string): string =>
  `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

function sentencesOn(event: RecordedEvent): string[] {
  switch (event.name) {
    case "drift.checked": {
      const { objects, unread = [] } = event.data;
      return [
        `Compared ${counted(objects - unread.length, "object")} with the state. What an earlier check had found is not recorded again.`,
        ...(unread.length > 0 ? [`Could not compare ${unread.join(", ")}.`] : []),
      ];
    }
    case "refresh.limited":
      return event.data.objects > 0 ? [`A minimal refresh left ${counted(event.data.objects, "object")} unread.`] : [];
    case "journal.pruned":
      return [`Dropped ${counted(event.data.runs, "run")} from the journal.`];
    case "journal.redacted": {
      const { placeholder, events, values } = event.data;
      return [
        `Put ${placeholder} in the place of a secret, in ${counted(events, "event")} and ${counted(values, "stored value")}.`,
      ];
    }
    case "work.abandoned":
      return [`Gave up the unfinished work of run ${event.data.runs.join(", ")}. Its doubts stay.`];
    default:
      return [];
  }
}

/** What a run did that no node tells of, in sentences. */
export const accountOf = ({ journal }: History, run: string): string[] =>
  TOLD.flatMap((name) => [...readEvents(journal, { run, name })].flatMap(sentencesOn));
