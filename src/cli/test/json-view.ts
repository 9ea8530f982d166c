import type { Leftover, Teardown, TestFileResult, TestRunResult } from "../../engine/testing/results.js";
import type { Diagnostic } from "../../syntax/diagnostic.js";
import type { MessageStream } from "../message-stream.js";
import { counted } from "../render/style.js";
import { doubtWarnings, leftToJson } from "./leftovers.js";
import { type Summary, statusWord, tallyOf, verdictOf } from "./summary.js";
import { verboseMessage } from "./verbose-json.js";
import { diagnosticsToShow, type TestView, type ViewSettings } from "./view.js";

const PROGRESS_MILLISECONDS = 2000;

const about = (file: string, run?: string): object => ({ "@testfile": file, "@testrun": run });

/** A test's progress as Terraform's machine-readable messages. */
export class JsonView implements TestView {
  /** By file and run: what tells again and again that it is still under way. */
  readonly #timers = new Map<string, NodeJS.Timeout>();

  constructor(
    private readonly messages: MessageStream,
    private readonly settings: ViewSettings,
  ) {}

  suiteFound(files: readonly { readonly name: string; readonly runs: readonly string[] }[]): void {
    const count = files.reduce((sum, { runs }) => sum + runs.length, 0);
    const message = `Found ${counted(files.length, "file")} and ${counted(count, "run block")}`;
    const found = Object.fromEntries(files.map(({ name, runs }) => [name, runs.length > 0 ? runs : null]));
    this.messages.send("test_abstract", message, { test_abstract: found });
  }

  warned(diagnostics: readonly Diagnostic[], fields?: object): void {
    for (const diagnostic of diagnostics) this.messages.diagnostic(diagnostic, fields);
  }

  leftoversFound(leftovers: readonly Leftover[]): void {
    for (const left of leftovers) {
      const message = `An earlier test has left objects behind after ${left.file}/${left.run}. Run "${this.settings.cleanupCommand}".`;
      const fields = { ...about(left.file, left.run), test_leftovers: leftToJson(left) };
      this.messages.send("test_leftovers", message, fields, "warn");
    }
  }

  fileBegan(file: string): void {
    this.#sendFile(file, "in progress", { progress: "starting" });
  }

  runBegan(file: string, run: string): void {
    this.#follow(file, run, "in progress", ["starting", "running"]);
  }

  runEnded(file: string, result: TestRunResult): void {
    const { name, status, outcome, record } = result;
    clearInterval(this.#timers.get(`${file}/${name}`));
    const journal = record && status !== "pass" ? { state: record.statePath, run: record.run } : undefined;
    this.#sendRun(file, name, statusWord(status), { progress: "complete", status, journal });
    if (this.settings.isVerbose && outcome) {
      const [type, content] = verboseMessage(outcome);
      const message = `-verbose flag enabled, printing ${type === "test_plan" ? "plan" : "state"}`;
      this.messages.sendExact(type, message, { ...about(file, name), [type]: content });
    }
    this.warned(diagnosticsToShow(result, this.settings), about(file, name));
  }

  fileTearingDown(file: string): void {
    this.#sendFile(file, "tearing down", { progress: "teardown" });
  }

  teardownBegan(file: string, run: string): void {
    this.#follow(file, run, "tearing down", ["teardown", "teardown"]);
  }

  teardownEnded({ file, run, diagnostics, left }: Teardown): void {
    clearInterval(this.#timers.get(`${file}/${run}`));
    if (left) {
      const message = `cairn left some objects after ${file}/${run}. "${this.settings.cleanupCommand}" tries again.`;
      this.messages.send("test_cleanup", message, { ...about(file, run), test_cleanup: leftToJson(left) }, "error");
    }
    this.warned([...diagnostics, ...(left ? doubtWarnings(left) : [])], about(file, run));
  }

  fileEnded({ name, status, diagnostics }: TestFileResult): void {
    this.#sendFile(name, statusWord(status), { progress: "complete", status });
    this.warned(diagnostics, about(name));
  }

  ended(summary: Summary): void {
    this.messages.send("test_summary", `${verdictOf(summary)} ${tallyOf(summary)}`, { test_summary: summary });
  }

  #sendFile(path: string, text: string, fields: object): void {
    this.messages.send("test_file", `${path}... ${text}`, { ...about(path), test_file: { path, ...fields } });
  }

  #sendRun(path: string, run: string, text: string, fields: object): void {
    this.messages.send("test_run", `  "${run}"... ${text}`, {
      ...about(path, run),
      test_run: { path, run, ...fields },
    });
  }

  #follow(file: string, run: string, text: string, [first, later]: readonly [string, string]): void {
    const began = Date.now();
    this.#sendRun(file, run, text, { progress: first, elapsed: 0 });
    const tell = (): void => this.#sendRun(file, run, text, { progress: later, elapsed: Date.now() - began });
    this.#timers.set(`${file}/${run}`, setInterval(tell, PROGRESS_MILLISECONDS).unref());
  }
}
