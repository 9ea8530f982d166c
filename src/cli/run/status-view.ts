import { hasTag } from "../../../machines/charts.js";
import { whoRan } from "../../history/provenance.js";
import type { ApplyStatus, StatusRun } from "../../history/status.js";
import { doubtToJson } from "../../plan/json/doubt.js";
import { outputLines, stopsApply, verdictText, verdictToJson } from "../../plan/verdict.js";
import { deferredLines, deferredToJson } from "./deferred.js";

export const MAY_BE_RUNNING =
  "It holds no lock that can be seen from here, so cairn cannot tell whether it is still running. Make sure that it has ended before you go on.";

const LISTED_OPERATIONS = 50;
const STATE_WORDS = new Map(Object.entries({ inDoubt: "in doubt", planned: "not started", pending: "not started" }));

export const operationLine = ({ node, action, state }: ApplyStatus["operations"][number]): string =>
  `  ${(STATE_WORDS.get(state) ?? state).padEnd(12)} ${action.padEnd(7)} ${node}`;

const iso = (time: number): string => new Date(time).toISOString();
const whenAndBy = (run: StatusRun): string => `${iso(run.started).replace(/\.\d+/, "")} by ${whoRan(run)}`;
const runToJson = (run: StatusRun) => ({ ...run, started: iso(run.started) });

export function applyStatusToJson({ run, editedBy, abandonedBy, changedOutside: outside, ...found }: ApplyStatus) {
  const { resumable, stateFileBehind, operations, failedChecks, deferred, doubts, owed, policies, checked } = found;
  return {
    run: run ? runToJson(run) : null,
    edited_by: editedBy && runToJson(editedBy),
    abandoned_by: abandonedBy && runToJson(abandonedBy),
    changed_outside: outside && { from: outside.from === undefined ? null : iso(outside.from), to: iso(outside.to) },
    resumable,
    state_file_behind: stateFileBehind,
    operations,
    failed_checks: failedChecks.length > 0 ? failedChecks : undefined,
    deferred: deferred.map(deferredToJson),
    in_doubt: doubts.map(doubtToJson),
    owed_actions: owed.length > 0 ? owed : undefined,
    policies: policies.length > 0 ? policies : undefined,
    verdicts: checked?.verdicts.map((verdict) => ({ run: checked.run, ...verdictToJson(verdict) })),
  };
}

/** Only the output of a policy that has stopped a run is shown. */
export function describeVerdicts({ run, checked }: ApplyStatus): string[] {
  if (!checked) return [];
  const lines = checked.verdicts.flatMap((it) => [`${verdictText(it)}.`, ...(stopsApply(it) ? outputLines(it) : [])]);
  return checked.run === run?.id ? ["", ...lines] : ["", `In run ${checked.run}:`, ...lines];
}

export function describeRun({
  run,
  abandonedBy,
  operations,
  failedChecks,
  deferred,
  changedOutside,
}: ApplyStatus): string[] {
  if (!run) return [`No run ${changedOutside ? "of cairn " : ""}has changed anything here yet.`];
  const done = operations.filter(({ state }) => hasTag(state, "done")).length;
  const left = operations.filter(
    ({ state }) => !hasTag(state, "done") && !(state === "deferred" && deferred.length > 0),
  );
  const lines = [
    `Run ${run.id}: ${run.status.replace("_", " ")}`,
    `  ${run.command}`,
    `  started ${whenAndBy(run)}`,
    ...(abandonedBy ? [`  abandoned ${whenAndBy(abandonedBy)}`] : []),
  ];
  if (operations.length + deferred.length > 0) lines.push("", `${done} done, ${left.length + deferred.length} left.`);
  lines.push(...left.slice(0, LISTED_OPERATIONS).map(operationLine));
  if (left.length > LISTED_OPERATIONS) lines.push(`  and ${left.length - LISTED_OPERATIONS} more, which -json lists`);
  if (deferred.length > 0) lines.push("Deferred to a later round:", ...deferredLines(deferred, "-json"));
  if (failedChecks.length > 0) lines.push(`Failed, and only warned: ${failedChecks.join(", ")}`);
  return lines;
}
