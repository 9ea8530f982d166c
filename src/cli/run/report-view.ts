import type { Change } from "../../audit/changes/change.js";
import type { PlannedChange, PlannedRound } from "../../audit/report/rounds.js";
import type { Failure, RunReport } from "../../audit/report/run-report.js";
import { utcText } from "../../history/outside.js";
import { whoRan } from "../../history/provenance.js";
import type { Revision } from "../../plan/provenance.js";
import { verdictToJson } from "../../plan/verdict.js";
import { involvedText } from "../../syntax/involved-value.js";
import { symbolOf } from "../render/change.js";
import { changeToJson, renderChange } from "../render/changes.js";
import { duration, noteTexts, paintedStatus, runToJson } from "../render/log.js";
import { counted, plainLine, plainText, type Style } from "../render/style.js";
import { firstUnreadLines, unreadSentence } from "../render/unread.js";
import { deferredLines, deferredToJson } from "./deferred.js";
import { operationLine } from "./status-view.js";
import { verdictLines } from "./verdict-view.js";

export const isDone = (change: Change): boolean => "run" in change && change.outcome === "done";

export function reportToJson(report: RunReport) {
  const [rounds, changes] = [[...report.rounds()], [...report.changes()]];
  const plannedIn = (chosen: readonly PlannedRound[]) =>
    chosen.flatMap(({ round, changes: planned }) =>
      planned.map(({ movedFrom, ...change }) => ({ ...change, moved_from: movedFrom, round })),
    );
  return {
    ...runToJson(report.run),
    directory: report.run.directory,
    workspace: report.run.workspace,
    providers: report.providers(),
    resumed_by: report.resumedBy(),
    approved: plannedIn(rounds.filter(({ approved }) => approved !== undefined)),
    approved_unlisted: rounds.reduce((sum, { unlisted }) => sum + unlisted, 0),
    proposed: plannedIn(rounds.filter(({ approved }) => approved === undefined)),
    unread: rounds.flatMap(({ round, unread = [] }) => unread.map((address) => ({ address, round }))),
    verdicts: report.verdicts().map(verdictToJson),
    done: changes.filter(isDone).map(changeToJson),
    attempted: changes.filter((change) => "run" in change && !isDone(change)).map(changeToJson),
    noticed: changes.filter((change) => !("run" in change)).map(changeToJson),
    settled: report.settlements(),
    failed: report.failures().map(({ address = null, errors, onlyWarns }) => ({
      address,
      only_warns: onlyWarns,
      errors: errors.map((it) => ({
        ...it,
        values: it.values?.map(({ traversal, statement }) => ({ traversal, statement })),
      })),
    })),
    left: report.leftovers(),
    deferred: report.deferred().map(deferredToJson),
    drift_check: report.driftCheck(),
  };
}

export function revisionText({ commit, dirty, dirtyFiles = [] }: Revision): string {
  if (commit === undefined) return "not known";
  if (dirty === undefined) return `${commit}; whether the files were as committed is not known`;
  return dirty ? `${commit}, dirty: ${dirtyFiles.join(", ")}` : commit;
}

/** Each label with its texts, a line for each. */
export const factLines = (facts: Readonly<Record<string, readonly (string | undefined)[]>>): string[] =>
  Object.entries(facts).flatMap(([label, texts]) =>
    texts.filter(Boolean).map((text, index) => plainLine(`  ${(index === 0 ? label : "").padEnd(11)} ${text}`)),
  );

export function provenanceLines(report: RunReport): string[] {
  const { run } = report;
  const { started, ended, planned } = run;
  return factLines({
    command: [run.command],
    by: [whoRan(run)],
    job: [run.job],
    started: [utcText(started) + (ended === undefined ? "" : `, and took ${duration(ended - started)}`)],
    folder: [`${run.directory}, workspace ${run.workspace}`],
    commit: [revisionText(run)],
    planned: [planned && `${utcText(planned.time)} by ${whoRan(planned)}`, planned?.job],
    notes: noteTexts(run),
    providers: Object.entries(report.providers()).map(([source, version]) => `${source} ${version}`),
    "back to": [run.rollsBackTo && `the configuration and variables of run ${run.rollsBackTo}`],
    resumes: run.resumes ?? [],
    "resumed by": report.resumedBy(),
    journal: [`seq ${run.firstSeq} to ${run.lastSeq}, head ${run.head}`],
  });
}

const ACTION_WORDS: Partial<Record<PlannedChange["action"], string>> = {
  "delete-create": "replace",
  "create-delete": "replace, creating first",
  "create-forget": "replace, leaving the old object",
};

export function plannedLine({ address, action, movedFrom, imported }: PlannedChange, style: Style): string {
  const word = ACTION_WORDS[action] ?? action;
  const deeds = [imported && "import", movedFrom && `move from ${movedFrom}`, action !== "no-op" && word];
  return `${symbolOf(action === "invoke" ? "no-op" : action, style)} ${plainLine(address)}  ${style.dim(plainLine(deeds.filter(Boolean).join(", ")))}`;
}

function* roundLines(planned: PlannedRound, report: RunReport, style: Style): Iterable<string> {
  const { run, round, approved, saved, changes, unlisted, unread = [] } = planned;
  const title = [
    approved === undefined ? "Planned" : `Approved at ${utcText(approved)}`,
    round > 1 && `round ${round}`,
    run !== report.run.id && `in run ${run}`,
    saved !== undefined && `from a plan saved at ${utcText(saved)}`,
    approved === undefined && report.run.operation !== "plan" && "and not approved",
  ];
  yield `\n${style.bold(`${title.filter(Boolean).join(", ")}:`)}`;
  for (const change of changes) yield plannedLine(change, style);
  if (unlisted > 0)
    yield `    ${counted(unlisted, "change")} that the run did not come to, which only the plan file names`;
  else if (changes.length === 0) yield "    No change to any object.";
  if (unread.length > 0) yield* [unreadSentence(unread), ...firstUnreadLines(unread)].map((line) => `    ${line}`);
}

export function failureText({ address, errors, onlyWarns }: Failure, style: Style): string {
  const subject = `  ${style.bold(plainLine(address ?? "The run"))}${onlyWarns ? " (only a warning)" : ""}`;
  const lines = errors.flatMap(({ summary, detail, file, line, values = [] }) => [
    `    ${style.red(plainLine(summary))}${file ? plainLine(` (${file}:${line})`) : ""}`,
    ...values.map((value) => `      ${plainLine(involvedText(value))}`),
    ...(detail
      ? [
          plainText(detail)
            .trimEnd()
            .replace(/^(?=.)/gm, "      "),
        ]
      : []),
  ]);
  return [subject, ...lines].join("\n");
}

export function driftLines(report: RunReport): string[] {
  const { objects, unread = [] } = report.driftCheck() ?? {};
  if (objects === undefined) return [];
  return [
    `  ${counted(objects, "object")}. Drift that an earlier check had found is not recorded again: "cairn changes" has it.`,
    ...unread.map((address) => plainLine(`  ${address} could not be read`)),
  ];
}

/** The text of a report, worked out as it is printed. A part with nothing in it is left out. */
export function* reportLines(report: RunReport, style: Style): Iterable<string> {
  function* part(title: string, texts: Iterable<string>): Iterable<string> {
    let isFirst = true;
    for (const text of texts) {
      if (isFirst) yield `\n${style.bold(title)}`;
      isFirst = false;
      yield text;
    }
  }
  const [attempted, noticed]: [string[], string[]] = [[], []];
  function* done(): Iterable<string> {
    for (const change of report.changes()) {
      const text = renderChange(change, style);
      if (isDone(change)) yield text;
      else ("run" in change ? attempted : noticed).push(text);
    }
  }
  yield `${style.bold(`Run ${plainLine(report.run.id)}`)}: ${paintedStatus(report.run, style)}`;
  yield* provenanceLines(report);
  for (const round of report.rounds()) yield* roundLines(round, report, style);
  yield* part(
    "Policy:",
    report
      .verdicts()
      .flatMap(verdictLines)
      .map((line) => `  ${plainLine(line)}`),
  );
  yield* part("Checked for drift:", driftLines(report));
  yield* part(
    "Doubts settled:",
    report.settlements().map((it) => plainLine(`  ${it.address}: ${it.outcome}`)),
  );
  yield* part("Done:", done());
  yield* part("Attempted:", attempted);
  yield* part("Noticed, and not done by this run:", noticed);
  yield* part(
    "Failed:",
    report.failures().map((failure) => failureText(failure, style)),
  );
  yield* part(
    "Left to do:",
    report.leftovers().map((operation) => plainLine(operationLine(operation))),
  );
  yield* part("Deferred to a later round:", deferredLines(report.deferred(), "-json").map(plainLine));
}
