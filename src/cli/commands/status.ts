import type { Status } from "../../engine/api.js";
import { intervalText } from "../../history/outside.js";
import { stopsApply } from "../../plan/verdict.js";
import { type Diagnostic, warning } from "../../syntax/diagnostic.js";
import type { CommandHandler } from "../command.js";
import { projectFor } from "../project.js";
import { plainLine } from "../render/style.js";
import { AFTER_DEFERRAL } from "../run/deferred.js";
import { doubtWarning } from "../run/doubts.js";
import { nextStep } from "../run/outcome.js";
import { applyStatusToJson, describeRun, describeVerdicts, MAY_BE_RUNNING } from "../run/status-view.js";
import { policyAdvice } from "../run/verdict-view.js";
import { stepForTestState } from "../test/leftovers.js";

function describeSince({ editedBy, changedOutside }: Status): string[] {
  const lines = [
    ...(editedBy ? [`Run ${editedBy.id} has changed the state since: ${editedBy.command}`] : []),
    ...(changedOutside
      ? [`Another tool changed the state ${intervalText(changedOutside)}. "cairn changes" shows how.`]
      : []),
  ];
  return lines.length > 0 ? ["", ...lines] : [];
}

const orphanWarning = ({ source, pid }: Status["orphans"][number]): Diagnostic =>
  warning(
    "A process has outlived its run",
    `${source} is still running as process ${pid}, so a call that is in doubt may yet take effect. The next apply, resume or resolve ends it. Look for objects only once it is gone.`,
  );

const owedWarning = (nodes: readonly string[]): Diagnostic =>
  warning(
    "Actions are still owed",
    [...nodes.map((node) => `  ${node}`), "The next resume or apply runs those whose changes were made."].join("\n"),
  );

const FILE_BEHIND = warning(
  "The state file is behind",
  'The journal holds changes that it lacks. "cairn resume" or any run that writes exports them. Until then, do not let another tool use this state.',
);

export const status: CommandHandler = async (context, args) => {
  const found = await (await projectFor(context, args)).status();
  if (args.enabled("json")) {
    const orphans = found.orphans.map(({ source, pid }) => ({ source, pid }));
    context.stdout.line(JSON.stringify({ ...applyStatusToJson(found), orphans }, null, 2));
    return 0;
  }
  for (const line of [...describeRun(found), ...describeSince(found), ...describeVerdicts(found)])
    context.say(plainLine(line));
  if (found.run?.status === "running") {
    context.say('\nIt is still running. "cairn log -follow" shows its progress.');
  } else {
    if (found.run?.status === "unfinished") context.say(`\n${MAY_BE_RUNNING}`);
    const behind = found.stateFileBehind ? [FILE_BEHIND] : [];
    const owed = found.owed.length > 0 ? [owedWarning(found.owed)] : [];
    await context.report([...behind, ...owed, ...found.orphans.map(orphanWarning), ...found.doubts.map(doubtWarning)]);
    const rest = found.stateFileBehind ? 'Run "cairn resume" to export the state.' : "There is nothing to resume.";
    const otherwise = found.deferred.length > 0 ? AFTER_DEFERRAL : rest;
    context.say(`\n${stepForTestState(args.text("state")) ?? nextStep(found.doubts, found.resumable) ?? otherwise}`);
    const isRefused = found.checked?.verdicts.some(stopsApply) ?? false;
    for (const line of policyAdvice(found.policies, isRefused)) context.say(plainLine(line));
  }
  return 0;
};
