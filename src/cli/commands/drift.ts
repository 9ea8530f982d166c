import { type DriftItem, driftReport } from "../../audit/drift-report.js";
import type { DriftCheck } from "../../engine/drift/findings.js";
import { withVisibleHistory } from "../../history/history.js";
import { type CommandHandler, EXIT } from "../command.js";
import { driftToJson, renderDrift } from "../render/drift.js";
import { counted } from "../render/style.js";
import { exitStatus, showHead } from "../run/outcome.js";
import { withPreparedRun } from "../run/prepare.js";

function summary({ objects, differing, unread }: DriftCheck, showsAll: boolean): string {
  const unlike = differing.filter(({ verdict }) => verdict !== "left_out").length;
  const omitted = showsAll ? 0 : differing.filter(({ omissions }) => omissions.length > 0).length;
  const isClean = unlike + unread.length === 0;
  return [
    isClean
      ? `No drift in ${counted(objects, "object")}.`
      : `${unlike} of ${counted(objects, "object")} ${unlike === 1 ? "differs" : "differ"} from the state.`,
    ...(unread.length > 0 ? [`${unread.length} could not be read.`] : []),
    ...(omitted > 0 ? [`-all shows what is left out of ${counted(omitted, "object")}.`] : []),
  ].join(" ");
}

export const drift: CommandHandler = (context, args) =>
  withPreparedRun(context, args, async ({ project, options, progress }) => {
    const [isJson, showsAll] = [args.enabled("json"), args.enabled("all")];
    // Each line of the JSON is an object's, so no note of progress may come between them.
    if (isJson) progress.stop();
    const result = await project.drift(
      isJson ? { ...options, askVariable: undefined, onLockWait: undefined } : options,
    );
    progress.stop();
    const { drift: check, run = "" } = result;
    const viewing = { showSensitive: args.enabled("show-sensitive") };
    const items = check?.differing.length
      ? await withVisibleHistory(project, (it) => driftReport(it, run, check, viewing))
      : [];
    const unlike = items.filter(({ verdict }) => verdict !== "left_out");
    const shown: DriftItem[] = showsAll ? items : unlike.map((item) => ({ ...item, leftOut: [] }));
    await context.stdout.lines(shown, (it) =>
      isJson ? JSON.stringify(driftToJson(it)) : renderDrift(it, context.style),
    );
    if (isJson)
      await context.stdout.lines(check?.unread ?? [], (address) => JSON.stringify({ address, status: "unread" }));
    await context.report(result.diagnostics, isJson ? context.stderr : context.stdout);
    if (check && !isJson) {
      context.say(summary(check, showsAll));
      showHead(context, result);
    }
    return exitStatus(result) || (unlike.length > 0 ? EXIT.changesPresent : EXIT.done);
  });
