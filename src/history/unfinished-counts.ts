import type { Journal } from "../../journal/journal.js";
import { lastEvent, type RecordedEvent, readEvents } from "../records/events.js";

type Counts = Record<"added" | "changed" | "destroyed" | "imported" | "forgotten", number> & { invoked?: number };

/** What an event adds to, as the engine's own tally has it. */
function countedAs({ name, from, data, effects }: RecordedEvent): keyof Counts | undefined {
  if (name === "DESTROYED" || name === "COVERED") return "destroyed";
  if (name === "FORGET") return "forgotten";
  if (name === "INVOKED") return "invoked";
  if (from === "applying" && (name === "APPLIED" || name === "WRITTEN"))
    return data.action === "create" ? "added" : "changed";
  if (from !== "planned" || !effects?.some(({ kind }) => kind === "put")) return undefined;
  // What is left needed no call: the object of `cairn import`, and an update of nothing but sensitivity.
  if (name === "UNCHANGED" && data.action === undefined) return "imported";
  return data.action === "update" && data.id !== undefined ? "changed" : undefined;
}

function importsOf(journal: Journal, { run, seq, data, effects }: RecordedEvent<"plan.approved">): number {
  if (!effects?.some(({ kind }) => kind === "put")) return 0;
  const after = lastEvent(journal, { run, name: "round.started", until: seq })?.seq;
  const notes = readEvents(journal, { run, name: data.saved ? "change.noted" : "PLANNED", after, until: seq });
  return [...notes].filter((note) => note.data.imported).length;
}

/** What the runs that recorded no end have done. A live run is asked about again and again, so each event is read once. */
export class UnfinishedCounts {
  readonly #runs = new Map<string, { seq: number; readonly counts: Counts }>();

  constructor(private readonly journal: Journal) {}

  of(run: string): Counts {
    const { journal } = this;
    const known = this.#runs.get(run) ?? {
      seq: 0,
      counts: { added: 0, changed: 0, destroyed: 0, imported: 0, forgotten: 0 },
    };
    this.#runs.set(run, known);
    for (const event of readEvents(journal, { run, after: known.seq, withEffects: true })) {
      known.seq = event.seq;
      const name = countedAs(event);
      if (name) known.counts[name] = (known.counts[name] ?? 0) + 1;
      if (event.name === "plan.approved") known.counts.imported += importsOf(journal, event);
    }
    return { ...known.counts };
  }
}
