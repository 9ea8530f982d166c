import { compareAddresses } from "../../audit/addresses.js";
import type { Change } from "../../audit/changes/change.js";
import type { PlannedChange, PlannedRound } from "../../audit/report/rounds.js";
import type { ChangedOutput, Leftover, RunReport } from "../../audit/report/run-report.js";
import type { Action } from "../../plan/plan.js";
import { deletesObject, isReplacement } from "../../plan/summary.js";
import { stopsApply } from "../../plan/verdict.js";
import { symbolOf } from "../render/change.js";
import { attributesText, changeHeading, renderChange } from "../render/changes.js";
import { counted, plainLine } from "../render/style.js";
import { unreadSentence } from "../render/unread.js";
import { deferredLine } from "../run/deferred.js";
import { driftLines, factLines, failureText, isDone, plannedLine, provenanceLines } from "../run/report-view.js";
import { operationLine } from "../run/status-view.js";
import { type Comment, entriesOf, type Section } from "./comment.js";
import { DIFF_STYLE } from "./fence.js";
import {
  destructionAlerts,
  details,
  inFull,
  list,
  provenanceSection,
  unreadSection,
  verdictAlerts,
  verdictEntry,
} from "./shared-sections.js";

/** One of cairn's own words, as a journal has it. Others may have written that, so it is held to the form of a word. */
const ownWord = (word: unknown): string =>
  String(word)
    .replace(/[^a-z0-9]+/gi, " ")
    .slice(0, 30);

function headlineOf({ run }: RunReport, proposed: readonly PlannedChange[], noticed: number): string {
  const start = `${ownWord(run.operation).replace(/^./, (letter) => letter.toUpperCase())} ${ownWord(run.status)}`;
  if (run.operation === "drift") return `${start}: ${counted(noticed, "new finding")}`;
  if (run.operation === "plan") {
    const count = (wanted: Action | "invoke"): number => proposed.filter(({ action }) => action === wanted).length;
    const replaced = proposed.filter(isReplacement).length;
    return `${start}: ${count("create") + replaced} to add, ${count("update")} to change, ${proposed.filter(deletesObject).length} to destroy${count("invoke") ? `, ${count("invoke")} to invoke` : ""}`;
  }
  const always = ["added", "changed", "destroyed"];
  const names = ["imported", ...always, "forgotten", "invoked"].filter(
    (name) => run.counts[name] || always.includes(name),
  );
  return `${start}: ${names.map((name) => `${ownWord(run.counts[name] ?? 0)} ${name}`).join(", ")}`;
}

const headingOf = (change: Change): string => changeHeading(change, DIFF_STYLE);

const leftoverLine = (leftover: Leftover): string =>
  (deletesObject(leftover) ? DIFF_STYLE.red("-") : " ") + plainLine(operationLine(leftover));

function outputLine({ name, action, before = "null", after = "null" }: ChangedOutput): string {
  const value = { create: after, update: `${before} → ${after}`, delete: before }[action];
  return `${symbolOf(action, DIFF_STYLE)} ${plainLine(`${name} = ${value}`)}`;
}

function proposedDetail(report: RunReport, change: PlannedChange): string {
  const action =
    change.action === "create" || change.action === "delete" || change.action === "invoke" ? change.action : "update";
  const lines = attributesText({ action, attributes: report.plannedValues(change) });
  return [plannedLine(change, DIFF_STYLE), ...lines].join("\n");
}

/** What was planned and not approved: a plan's changes, or those of a round that was refused or declined. */
const proposedIn = (rounds: readonly PlannedRound[]): PlannedChange[] =>
  rounds.flatMap(({ approved, changes }) => (approved === undefined ? changes : []));

/** A recorded run, for a pull request. */
export function runComment(report: RunReport): Comment {
  const [rounds, changes] = [[...report.rounds()], [...report.changes()]];
  const [proposed, leftovers, deferred] = [proposedIn(rounds), report.leftovers(), report.deferred()];
  const done = changes.filter(isDone).sort((a, b) => compareAddresses(a.address, b.address));
  const attempted = changes.filter((change) => "run" in change && !isDone(change));
  const noticed = changes.filter((change) => !("run" in change));
  const deleted = done.filter(({ action }) => action === "delete");
  const created = new Set(done.flatMap(({ action, address }) => (action === "create" ? address : [])));
  const wasReplaced = ({ address }: Change): boolean => created.has(address);
  const replaced = deleted.filter(wasReplaced).length;
  const doomed = proposed.filter(deletesObject);
  const unlisted = rounds.reduce((sum, round) => sum + round.unlisted, 0);
  const doubts = attempted.filter((change) => "outcome" in change && change.outcome === "in_doubt").length;
  const [failures, verdicts] = [report.failures(), report.verdicts()];
  const textsOf = (onlyWarns: boolean): string[] =>
    failures.flatMap((failure) => (failure.onlyWarns === onlyWarns ? failureText(failure, DIFF_STYLE) : []));
  const [errors, warnings] = [textsOf(false), textsOf(true)];
  // A refusal's output is in its error, which a run that was killed just then does not have.
  const verdictTexts = verdicts.map((it) =>
    verdictEntry(stopsApply(it) && errors.length > 0 ? { ...it, output: undefined } : it),
  );
  const planned = (chosen: readonly PlannedChange[]): Section["entries"] =>
    entriesOf(chosen, (change) => plannedLine(change, DIFF_STYLE));
  const outputs = report.outputs().map(outputLine);
  const unread = [...new Set(rounds.flatMap((round) => round.unread ?? []))];
  const fate = report.run.operation === "plan" ? "" : ", and not approved";
  const alerts = [
    ...destructionAlerts(deleted.length - replaced, replaced, true),
    ...destructionAlerts(doomed.filter((it) => !isReplacement(it)).length, doomed.filter(isReplacement).length, false),
    ...verdictAlerts(verdicts),
    doubts > 0 && `The outcome of ${counted(doubts, "call")} is in doubt.`,
    leftovers.length + unlisted > 0 && `It left ${counted(leftovers.length + unlisted, "approved operation")} undone.`,
    deferred.length > 0 && "What is deferred needs a later round.",
    unread.length > 0 && unreadSentence(unread),
    report.run.stateFileBehind && "It left the state file behind the journal.",
  ];
  return {
    headline: headlineOf(report, proposed, noticed.length),
    alerts: alerts.filter((alert) => typeof alert === "string"),
    sections: [
      {
        title: "Destroyed or replaced",
        noun: "destroyed and replaced objects",
        entries: entriesOf(deleted, (change) => headingOf(change) + (wasReplaced(change) ? ", and replaced" : "")),
      },
      { title: `To destroy or replace${fate}`, noun: "planned destroys and replacements", entries: planned(doomed) },
      { title: "Policy", noun: "verdicts", entries: entriesOf(verdictTexts, String) },
      { title: "Errors", noun: "errors", entries: entriesOf(errors, String) },
      list("Failed, and only warned", "failed checks and provisioners", entriesOf(warnings, String)),
      list("Attempted", "attempts", entriesOf(attempted, headingOf)),
      list("Left to do", "operations left", entriesOf(leftovers, leftoverLine)),
      list(
        "Deferred",
        "deferred changes",
        entriesOf(deferred, (it) => plainLine(deferredLine(it))),
      ),
      list(
        "Doubts settled",
        "settled doubts",
        entriesOf(report.settlements(), (it) => plainLine(`  ${it.address}: ${it.outcome}`)),
      ),
      list(`Planned${fate}`, "other planned changes", planned(proposed.filter((it) => !deletesObject(it)))),
      list(
        "Done",
        "other changes",
        entriesOf(
          done.filter(({ action }) => action !== "delete"),
          headingOf,
        ),
      ),
      list("Outputs", "outputs", entriesOf(outputs, String)),
      list("Noticed, and not done by this run", "changes by others", entriesOf(noticed, headingOf)),
      {
        ...list("Checked for drift", "notes on the drift check", entriesOf(driftLines(report), String)),
        isUncounted: true,
      },
      unreadSection(unread),
      inFull("Policy", "verdicts", verdictTexts),
      inFull("Errors", "errors", [...errors, ...warnings]),
      details(
        "Details of the changes",
        "changes' details",
        entriesOf([...new Set([...deleted, ...attempted, ...done, ...noticed])], (it) => renderChange(it, DIFF_STYLE)),
      ),
      details(
        `Details of what was planned${fate}`,
        "planned changes' details",
        entriesOf([...new Set([...doomed, ...proposed])], (it) => proposedDetail(report, it)),
      ),
      inFull("Outputs", "outputs", outputs),
      provenanceSection([...factLines({ run: [report.run.id] }), ...provenanceLines(report)]),
    ],
  };
}
