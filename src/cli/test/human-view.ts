import type { Leftover, Teardown, TestFileResult, TestRunResult, TestStatus } from "../../engine/testing/results.js";
import { type Diagnostic, warning } from "../../syntax/diagnostic.js";
import type { Context } from "../context.js";
import { printDiagnostics } from "../print-diagnostics.js";
import { renderPlan } from "../render/plan.js";
import { renderState } from "../render/state.js";
import { counted, plainLine } from "../render/style.js";
import { doubtWarnings, leftLines, stateFlag } from "./leftovers.js";
import { type Summary, statusWord, tallyOf, verdictOf } from "./summary.js";
import { diagnosticsToShow, type TestView, type ViewSettings } from "./view.js";

/** A test's progress for people. Its lines about files and runs are Terraform's. */
export class HumanView implements TestView {
  constructor(
    private readonly context: Context,
    private readonly settings: ViewSettings,
  ) {}

  suiteFound(): void {}

  runBegan(): void {}

  /** It writes at once, so that the diagnostics of parallel runs stay with their runs. */
  warned(found: readonly Diagnostic[]): void {
    printDiagnostics(found, this.context);
  }

  leftoversFound(leftovers: readonly Leftover[]): void {
    const lists = leftovers.flatMap((left) => [`${left.file}, run "${left.run}":`, ...leftLines(left)]);
    const detail = [...lists, "", `Run "${this.settings.cleanupCommand}" to destroy them.`].join("\n");
    this.warned([warning("An earlier test has left objects behind", detail)]);
  }

  fileBegan(file: string): void {
    this.#progress(file, "in progress");
  }

  runEnded(_file: string, result: TestRunResult): void {
    const { name, status, outcome } = result;
    const { stdout, style, program } = this.context;
    stdout.line(`  run "${name}"... ${this.#painted(status)}`);
    if (this.settings.isVerbose && outcome) {
      const { schemas } = outcome;
      const text =
        "plan" in outcome
          ? renderPlan(outcome.plan, schemas, style, program)
          : renderState(outcome.state, schemas, style);
      stdout.line(`\n${outcome.secrets.mask(text).trimEnd()}\n\n`);
    }
    this.warned(diagnosticsToShow(result, this.settings));
  }

  fileTearingDown(file: string): void {
    this.#progress(file, "tearing down");
  }

  teardownBegan(file: string, run: string): void {
    if (this.settings.isCleanup) this.#progress(`${file}/${run}`, "tearing down");
  }

  teardownEnded({ file, run, destroyed, diagnostics, left }: Teardown): void {
    const { stderr, stdout } = this.context;
    if (this.settings.isCleanup && run) this.#progress(`${file}/${run}`, `${counted(destroyed, "object")} destroyed`);
    this.warned([...diagnostics, ...(left ? doubtWarnings(left) : [])]);
    if (!left) return;
    void stdout.flush();
    const lines = [
      `cairn left these objects after ${file}/${run}:`,
      ...leftLines(left),
      `"${this.settings.cleanupCommand}" tries again. To give one up: cairn state rm ${stateFlag(left.statePath)} ADDRESS`,
    ];
    for (const line of lines) stderr.line(plainLine(line));
    void stderr.flush();
  }

  fileEnded({ name, status, diagnostics, runs }: TestFileResult): void {
    this.#progress(name, this.#painted(status));
    this.warned(diagnostics);
    const { stdout, style, inAutomation } = this.context;
    const failed = runs.flatMap(({ name: run, status: ended, record }) =>
      record && ended !== "pass" ? { ...record, name: run } : [],
    );
    const hints = failed.flatMap((it) => {
      const flags = `${stateFlag(it.statePath)} -run=${it.run}`;
      return [`To debug "${it.name}": cairn debug ${flags}`, `To see its page: cairn ui ${flags}`];
    });
    for (const hint of inAutomation ? [] : hints) stdout.line(style.dim(`  ${plainLine(hint)}`));
  }

  ended(summary: Summary): void {
    const { stdout, style } = this.context;
    const paint = summary.status === "pass" ? style.green : style.red;
    stdout.line(`\n${paint(verdictOf(summary))} ${tallyOf(summary)}`);
  }

  #progress(subject: string, text: string): void {
    this.context.stdout.line(`${plainLine(subject)}... ${text}`);
  }

  #painted(status: TestStatus): string {
    const { green, red, dim } = this.context.style;
    return { pass: green, skip: dim, fail: red, error: red }[status](statusWord(status));
  }
}
