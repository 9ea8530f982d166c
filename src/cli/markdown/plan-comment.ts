import { planMask } from "../../engine/run/plan-secrets.js";
import { planToShow, publicWordsOf, secretsOfPlan } from "../../engine/run/shown-plan.js";
import { utcText } from "../../history/outside.js";
import { whoRan } from "../../history/provenance.js";
import { type Schemas, schemaOf } from "../../plan/object-value.js";
import type { OutputChange, Plan, ResourceChange } from "../../plan/plan.js";
import {
  countChanges,
  deletesObject,
  deletesOldObject,
  hasChanges,
  hasEffect,
  leavesWork,
  shownDoubtsOf,
} from "../../plan/summary.js";
import { objectKey } from "../../state/object.js";
import { changeNotes, changeTitle, renderChange, symbolOf } from "../render/change.js";
import { InvocationView } from "../render/invocation.js";
import { noteTexts } from "../render/log.js";
import {
  driftTitle,
  driftToShow,
  outputChangeLines,
  renderDeferral,
  renderDoubt,
  renderDrift,
} from "../render/plan.js";
import { counted, plainLine, plainText } from "../render/style.js";
import { unreadSentence } from "../render/unread.js";
import { factLines, revisionText } from "../run/report-view.js";
import { type Comment, entriesOf } from "./comment.js";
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

function headlineOf(plan: Plan): string {
  if (plan.errored) return "Planning failed";
  if (!hasChanges(plan) && !leavesWork(plan)) return "Plan: no changes";
  const { add, change, remove, ...counts } = countChanges(plan);
  const outputs = plan.outputs.filter(({ action }) => action !== "no-op").length;
  const isRefresh = plan.settings.mode === "refresh-only";
  const parts = [
    counts.import && `${counts.import} to import`,
    `${add} to add, ${change} to change, ${remove} to destroy`,
    plan.invocations && `${counted(plan.invocations.length, "action")} to invoke`,
    counts.move && `${counts.move} to move`,
    counts.forget && `${counts.forget} to forget`,
    counts.defer && `${counts.defer} deferred`,
    plan.priorState.doubts.size && `${plan.priorState.doubts.size} in doubt`,
    isRefresh && plan.drift.length && `${plan.drift.length} to refresh`,
    outputs && !plan.changes.some(hasEffect) && `${counted(outputs, "output")} to change`,
  ];
  return `Plan: ${parts.filter(Boolean).join(", ")}`;
}

function alertsOf(plan: Plan, failedChecks: number): string[] {
  const { changes, settings, deferred, verdicts = [] } = plan;
  const destroyed = changes.filter(({ action }) => action === "delete").length;
  const alerts = [
    ...destructionAlerts(destroyed, changes.filter(deletesOldObject).length, false),
    plan.errored && "This plan is incomplete, and cannot be applied. The run that made it has the errors.",
    ...verdictAlerts(verdicts),
    failedChecks > 0 && `${counted(failedChecks, "check")} failed.`,
    deferred.length > 0 && "This plan is incomplete: what is deferred needs a later round.",
    plan.priorState.doubts.size > 0 && "This plan is incomplete: it cannot know what became of the calls in doubt.",
    settings.targets.length + settings.excludes.length > 0 && "This plan covers only the chosen objects.",
    plan.unread?.length && unreadSentence(plan.unread),
  ];
  return alerts.filter((alert) => typeof alert === "string");
}

function changeLine(change: ResourceChange): string {
  const notes = changeNotes(change).map((note) => ` (${note})`);
  return `${symbolOf(change.action, DIFF_STYLE)} ${plainLine(changeTitle(change) + notes.join(""))}`;
}

const driftLine = (change: ResourceChange): string =>
  `${symbolOf(change.action, DIFF_STYLE)} ${plainLine(driftTitle(change))}`;

const outputLine = ({ name, action }: OutputChange): string => `${symbolOf(action, DIFF_STYLE)} ${plainLine(name)}`;

function failedChecksOf(plan: Plan, schemas: Schemas): string[] {
  const failed = plan.checks
    .flatMap(({ objects }) => objects)
    .filter(({ status }) => status === "fail" || status === "error");
  if (failed.length === 0) return [];
  const mask = planMask(plan, secretsOfPlan(plan, schemas, plan.priorState.objects.values()));
  return failed.map(({ address, messages }) =>
    [`  ${plainLine(address)}`, ...messages.map((it) => plainText(mask(it)).replace(/^/gm, "    "))].join("\n"),
  );
}

function provenanceOf({ id, time, workspace, settings, providerVersions, provenance = {} }: Plan): string[] {
  const { planned } = provenance;
  return factLines({
    plan: [id],
    planned: [utcText(time) + (planned ? ` by ${whoRan(planned)}` : "")],
    job: [planned?.job],
    workspace: [workspace],
    commit: [revisionText(provenance)],
    notes: noteTexts(provenance),
    mode: [settings.mode === "normal" ? undefined : settings.mode, settings.refresh ? undefined : "not refreshed"],
    invoke: [settings.invoke],
    targets: settings.targets,
    excludes: settings.excludes,
    providers: Object.entries(providerVersions).map(([source, version]) => `${source} ${version}`),
  });
}

/** A saved plan, for a pull request. */
export function planComment(saved: Plan, schemas: Schemas): Comment {
  const publicWords = publicWordsOf(saved, schemas);
  const plan = planToShow(saved, publicWords);
  const changes = plan.changes.some(hasEffect)
    ? plan.changes.filter((it) => hasEffect(it) || it.action === "read")
    : [];
  const [destructive, others] = [changes.filter(deletesObject), changes.filter((it) => !deletesObject(it))];
  const linesOf = (test: (change: ResourceChange) => unknown) => entriesOf(others.filter(test), changeLine);
  const drift = driftToShow(plan);
  const outputs = plan.outputs.filter(({ action }) => action !== "no-op");
  const checks = failedChecksOf(plan, schemas);
  const verdicts = (plan.verdicts ?? []).map(verdictEntry);
  const blockOf = (change: ResourceChange) => schemaOf(change, schemas)?.block;
  const changeDetail = (change: ResourceChange): string =>
    renderChange(change, blockOf(change), DIFF_STYLE, publicWords);
  const driftDetail = (change: ResourceChange): string => renderDrift(change, blockOf(change), DIFF_STYLE, publicWords);
  const actions = new InvocationView(plan, schemas, DIFF_STYLE, publicWords);
  const outputDetail = (output: OutputChange): string => outputChangeLines([output], DIFF_STYLE).join("\n");
  return {
    headline: headlineOf(plan),
    alerts: alertsOf(plan, checks.length),
    sections: [
      {
        title: "To destroy or replace",
        noun: "destroys and replacements",
        entries: entriesOf(destructive, changeLine),
      },
      { title: "Policy", noun: "verdicts", entries: entriesOf(verdicts, String) },
      list("Failed checks", "failed checks", entriesOf(checks, String)),
      list(
        "In doubt",
        "doubts",
        entriesOf(shownDoubtsOf(plan), (it) => renderDoubt(it, DIFF_STYLE)),
      ),
      list(
        "Deferred",
        "deferred changes",
        entriesOf(plan.deferred, (it) => renderDeferral(it, DIFF_STYLE)),
      ),
      list(
        "To update",
        "updates",
        linesOf(({ action }) => action === "update"),
      ),
      list(
        "To create",
        "creates",
        linesOf(({ action }) => action === "create" || action === "create-forget"),
      ),
      list(
        "To import, move or forget",
        "imports, moves and objects to forget",
        linesOf(({ action }) => action === "no-op" || action === "forget"),
      ),
      list(
        "To read",
        "reads",
        linesOf(({ action }) => action === "read"),
      ),
      list(
        "To invoke",
        "actions",
        entriesOf(plan.invocations ?? [], (it) => `  ${plainLine(objectKey(it))}`),
      ),
      list("Changed outside cairn", "objects that have drifted", entriesOf(drift, driftLine)),
      list("Outputs", "outputs", entriesOf(outputs, outputLine)),
      unreadSection(plan.unread ?? []),
      inFull("Policy", "verdicts", verdicts),
      inFull("Failed checks", "messages of checks", checks),
      details("Details of the changes", "changes' details", entriesOf([...destructive, ...others], changeDetail)),
      details(
        "Details of the actions",
        "actions' arguments",
        entriesOf(plan.invocations ?? [], (it) => actions.alone(it)),
      ),
      details("Details of the outputs", "outputs' values", entriesOf(outputs, outputDetail)),
      details("Details of the drift", "drifted objects' details", entriesOf(drift, driftDetail)),
      provenanceSection(provenanceOf(plan)),
    ],
  };
}
