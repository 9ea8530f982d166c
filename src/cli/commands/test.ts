import { writeFileSync } from "node:fs";
import { resolve } from "node:path";
import { cleanUpTests, runTests } from "../../engine/commands/test.js";
import type { TestOptions } from "../../engine/testing/results.js";
import { mayNeedAnswer } from "../../state/prospect.js";
import { error, fail, hasErrors } from "../../syntax/diagnostic.js";
import { onDisk } from "../../system/faults.js";
import type { Arguments } from "../arguments.js";
import { type CommandHandler, EXIT } from "../command.js";
import type { Context } from "../context.js";
import { runOptions } from "../options.js";
import { projectOptionsIn } from "../project.js";
import { counted } from "../render/style.js";
import { askAboutDoubt, canAskAboutDoubts } from "../run/doubt-question.js";
import { HumanView } from "../test/human-view.js";
import { JsonView } from "../test/json-view.js";
import { junitReport } from "../test/junit.js";
import { cleanupCommand } from "../test/leftovers.js";
import { summaryOf } from "../test/summary.js";
import type { TestView } from "../test/view.js";

function viewFor(context: Context, args: Arguments): TestView {
  const settings = {
    isVerbose: args.enabled("verbose"),
    isCleanup: args.enabled("cleanup"),
    cleanupCommand: cleanupCommand(args.text("journal-dir")),
  };
  return context.messages ? new JsonView(context.messages, settings) : new HumanView(context, settings);
}

function tellOfInterrupt(context: Context, message: string): void {
  if (context.messages) context.messages.send("test_interrupt", message, { test_interrupt: {} }, "warn");
  else context.stderr.line(`\n${message}`);
}

async function run(context: Context, args: Arguments, view: TestView, options: TestOptions): Promise<number> {
  context.signals.onStopping = () =>
    tellOfInterrupt(
      context,
      "Interrupted: no more runs begin, and what the tests have made is destroyed. Interrupt again to leave it.",
    );
  const files = await runTests(projectOptionsIn(context), options);
  const summary = summaryOf(files, options.signal?.aborted === true);
  view.ended(summary);
  const report = args.text("junit-xml");
  if (report)
    onDisk(`Cannot write ${report}`, () => writeFileSync(resolve(context.directory, report), junitReport(files)));
  return summary.status === "pass" ? EXIT.done : EXIT.failed;
}

async function cleanUp(context: Context, args: Arguments, options: TestOptions): Promise<number> {
  if (args.has("junit-xml"))
    fail("Conflicting options", "-cleanup runs no test, so it has no report. Leave -junit-xml out.");
  const { teardowns, running } = await cleanUpTests(projectOptionsIn(context), {
    ...options,
    answerDoubt: canAskAboutDoubts(context) ? (doubt) => askAboutDoubt(context, doubt, options.signal) : undefined,
  });
  await context.report(
    running.map((file) =>
      error(`A test of ${file} is still running`, "Its objects are left to it. If it is killed, clean up again."),
    ),
  );
  const destroyed = counted(
    teardowns.reduce((sum, it) => sum + it.destroyed, 0),
    "object",
  );
  const isClean = running.length === 0 && teardowns.every(({ left, diagnostics }) => !left && !hasErrors(diagnostics));
  if (isClean && teardowns.length === 0) context.say("No test has left anything behind.");
  else context.say(`\nCleanup ${isClean ? "complete!" : "incomplete."} ${destroyed} destroyed.`);
  if (isClean) return EXIT.done;
  return teardowns.some(({ left }) => left?.doubts.some(mayNeedAnswer)) ? EXIT.inDoubt : EXIT.failed;
}

export const test: CommandHandler = (context, args) => {
  const view = viewFor(context, args);
  const { askVariable: _, ...common } = runOptions(context, args);
  const options: TestOptions = {
    ...common,
    observer: view,
    testDirectory: args.text("test-directory"),
    filters: args.texts("filter"),
    runParallelism: args.wholeNumber("run-parallelism", 1),
    journalDirectory: args.text("journal-dir"),
    defer: args.enabled("allow-deferral"),
  };
  return args.enabled("cleanup") ? cleanUp(context, args, options) : run(context, args, view, options);
};
