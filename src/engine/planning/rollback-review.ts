import { formatProvider } from "../../config/address-text.js";
import type { ResourceChange } from "../../plan/plan.js";
import type { RollbackTerms } from "../../plan/rollback-terms.js";
import { deletesObject, isReplacement } from "../../plan/summary.js";
import { objectKey } from "../../state/object.js";
import { type Diagnostic, error, warning } from "../../syntax/diagnostic.js";
import type { UnconfirmedRead } from "../modules/file-reads.js";

function note(summary: string, lead: string, changes: readonly ResourceChange[]): Diagnostic[] {
  const lines = changes.map((change) => `  ${objectKey(change)}${isReplacement(change) ? " (replaced)" : ""}`);
  return lines.length > 0 ? [warning(summary, [lead, ...lines.sort()].join("\n"))] : [];
}

/** An error for each object that the plan would destroy, and that only today's configuration protects. */
export function checkGuards({ guarded }: RollbackTerms, changes: readonly ResourceChange[]): Diagnostic[] {
  return changes.filter(deletesObject).flatMap((change) => {
    const key = objectKey(change);
    const detail = `The rollback would destroy ${key}, and today's configuration has ${guarded[key]}. Remove that, or leave the resource out with -exclude.`;
    return guarded[key] ? [{ ...error("Instance cannot be destroyed", detail), address: key }] : [];
  });
}

/** The journal has only digests of what functions read, so a file that has changed cannot be brought back. */
export function checkReads(terms: RollbackTerms, reads: readonly UnconfirmedRead[]): Diagnostic[] {
  const { run, acceptsFiles } = terms;
  const unknown = terms.reads ? `Run ${run} recorded no such read` : `Run ${run} recorded no digests of files`;
  return reads.map(({ call, range, hasChanged }) => {
    const summary = hasChanged ? "A file has changed since that run" : "A file cannot be checked";
    const finding = hasChanged
      ? `${call} no longer gives what it gave in run ${run}, and the journal holds only a digest of that.`
      : `${unknown}, so cairn cannot know whether ${call} gives what it gave then.`;
    if (acceptsFiles) return warning(summary, `${finding} It is read as it is today.`, range);
    const wayOut = hasChanged ? "Put it back, or take it as it is" : "Make sure of that, and go on";
    return error(summary, `${finding} ${wayOut} with -accept=files.`, range);
  });
}

/** What a rollback's plan does that its symbols do not show. */
export function rollbackNotes(
  { run, arrivals, departures, changedProviders }: RollbackTerms,
  changes: readonly ResourceChange[],
  drift: readonly ResourceChange[],
): Diagnostic[] {
  const current = changes.filter(({ deposed }) => !deposed);
  const creates = current.filter(({ action }) => action === "create");
  const deletes = current.filter(deletesObject);
  const leftBy = (departure: string): ResourceChange[] =>
    creates.filter((it) => departures[objectKey(it)] === departure);
  const cameBy = (arrival: string, among: readonly ResourceChange[]): ResourceChange[] =>
    among.filter((it) => arrivals[objectKey(it)] === arrival);
  return [
    ...note(
      "These come back without their data",
      "Each is made anew from its configuration. Whatever the earlier object held is not restored, and a replacement also loses what the present one holds:",
      current.filter((it) => it.action === "create" || isReplacement(it)),
    ),
    ...note(
      "These creates may make duplicates",
      `Since run ${run} these were forgotten, by a removed block or an edit of the state, and not deleted. They probably still exist. Import them first, or leave them out with -exclude:`,
      leftBy("forgotten"),
    ),
    ...note(
      "These may still exist",
      `Since run ${run} another tool took these out of the state. cairn cannot know whether it deleted them, so the creates may make duplicates:`,
      leftBy("outside"),
    ),
    ...note(
      "These were not found with the recorded provider settings",
      "The last apply had other settings, so the objects may still exist elsewhere, as in another region. The rollback drops them from the state, and deletes nothing there:",
      drift.filter((it) => it.action === "delete" && changedProviders.includes(formatProvider(it.provider))),
    ),
    ...note(
      "Imported objects are forgotten, and not deleted",
      `These were imported, or added by an edit of the state, since run ${run}. They stay as they are, and are no longer managed:`,
      cameBy(
        "imported",
        current.filter(({ action }) => action === "forget"),
      ),
    ),
    ...note(
      "Imported objects are destroyed",
      `These were imported since run ${run}, and stand where its configuration needs another object:`,
      cameBy("imported", deletes),
    ),
    ...note(
      "Objects that another tool added are destroyed",
      "cairn cannot know whether it created these or imported them. Keep one with -exclude:",
      cameBy("outside", deletes),
    ),
  ];
}
