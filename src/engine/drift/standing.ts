import type { Journal } from "../../../journal/journal.js";
import { type RecordedEvent, readEvents } from "../../records/events.js";
import { readEffect } from "../../state/history.js";
import type { State } from "../../state/state.js";
import { groupBy } from "../../values/group-by.js";

export type RecordedFinding = RecordedEvent<"drift.found">;

/** Drops the findings of one check whose objects the state has since held otherwise than it does now. */
function dropOvertaken(journal: Journal, state: State, findings: Map<string, RecordedFinding>, after: number): void {
  for (const event of journal.events({ after, withEffects: true })) {
    for (const { kind, key = "", value } of event.effects ?? []) {
      if (!findings.has(key) || (kind !== "put" && kind !== "remove")) continue;
      const effect = readEffect(journal, event, { kind, key, value });
      if (effect.kind !== "put" || effect.object.attributes !== state.objects.get(key)?.attributes)
        findings.delete(key);
    }
    if (findings.size === 0) return;
  }
}

/**
 * The recorded findings that still stand, by object. One ends with a "drift.ended", or silently once the state takes
 * the object in afresh, as every apply does: the same difference is a new finding after that.
 */
export function standingFindings(journal: Journal, state: State): Map<string, RecordedFinding> {
  const latest = new Map<string, RecordedFinding>();
  for (const event of readEvents(journal, { name: "drift.found" })) latest.set(event.address, event);
  for (const { address, seq } of readEvents(journal, { name: "drift.ended" }))
    if (seq > (latest.get(address)?.seq ?? 0)) latest.delete(address);
  const present = [...latest.values()].filter(({ address }) => state.objects.has(address));
  return new Map(
    [...groupBy(present, ({ run }) => run).values()].flatMap((group) => {
      const findings = new Map(group.map((event) => [event.address, event]));
      dropOvertaken(journal, state, findings, group[0]?.seq ?? 0);
      return [...findings];
    }),
  );
}
