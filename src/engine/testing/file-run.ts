import { sharedOverrides, strayOverrides } from "../../config/tests/file-checks.js";
import type { TestFile } from "../../config/tests/test-file.js";
import { type Diagnostic, diagnosticsOf, hasErrors } from "../../syntax/diagnostic.js";
import { messageWithout } from "../../syntax/involved-value.js";
import { SecretTexts } from "../../values/secret-texts.js";
import type { RunSecrets } from "../modules/run-secrets.js";
import type { CommandInputs } from "../run/command.js";
import type { ProjectFolder } from "../run/project-folder.js";
import { inOrder, rankOf, ranksReadBy, teardownOrder, waitsOfRuns } from "./order.js";
import { inputsOfRun, type LoadedRun } from "./preparation.js";
import { redactRecord } from "./record.js";
import { runsBehind } from "./references.js";
import { type TestFileResult, type TestOptions, type TestRunResult, type TestStatus, worstOf } from "./results.js";
import { TestRun } from "./run.js";
import { StateAccess } from "./state-access.js";
import type { TestStates } from "./states.js";
import { tearDown } from "./teardown.js";
import { FileMistake, type TestValues } from "./values.js";

/** As in Terraform. Each run has its own provider processes, so this bounds a test's memory. */
const DEFAULT_RUN_PARALLELISM = 10;

/** One state of the file, from its first run on. */
interface StateInUse {
  readonly access: StateAccess;
  lastApplied?: CommandInputs;
  hasFailedRun?: boolean;
}

const withoutResult = (run: LoadedRun, status: TestStatus, diagnostics: readonly Diagnostic[] = []): TestRunResult => ({
  name: run.name,
  status,
  diagnostics,
  assertions: { count: run.assertions.length, failed: [] },
});

/** One test file: its runs, and then the teardown of their states. */
export class FileRun {
  readonly #file: TestFile;
  readonly #results = new Map<string, TestRunResult>();
  readonly #states = new Map<string, StateInUse>();
  readonly #diagnostics: Diagnostic[] = [];
  /** Those of all its runs, since one state may hold what another's output gave it. */
  readonly #secrets = new Set<string>();
  #hasErrored = false;

  constructor(
    private readonly folder: ProjectFolder,
    private readonly states: TestStates,
    private readonly values: TestValues,
    private readonly runs: readonly LoadedRun[],
    private readonly options: TestOptions,
  ) {
    this.#file = values.file;
  }

  async perform(): Promise<TestFileResult> {
    const { runs, options } = this;
    const { name } = this.#file;
    const width = options.runParallelism ?? DEFAULT_RUN_PARALLELISM;
    options.observer.fileBegan(name);
    const modules = runs.map(({ configuration }) => configuration);
    if (modules.length > 0) this.#report(strayOverrides(sharedOverrides(this.#file), modules));
    const waits = this.#attempt(() => waitsOfRuns(runs));
    try {
      const order = new Map(runs.map((run, place) => [run, (waits?.[place] ?? []).flatMap((it) => runs[it] ?? [])]));
      await inOrder(order, width, (run) => this.#take(run));
      if (!this.#isStopping) this.#checkUnusedVariables();
    } finally {
      // Even a bug in cairn must leave no object behind.
      if (runs.length > 0) options.observer.fileTearingDown(name);
      await inOrder(teardownOrder(runs, waits ?? []), width, (key) => this.#finishState(key));
    }
    const results = runs.flatMap((run) => this.#results.get(run.name) ?? []);
    const statuses = results.map(({ status }) => status);
    const status = this.#hasErrored ? "error" : worstOf(statuses);
    const result = { name, status, runs: results, diagnostics: this.#diagnostics };
    options.observer.fileEnded(result);
    return result;
  }

  get #isStopping(): boolean {
    return this.#hasErrored || this.options.signal?.aborted === true;
  }

  #report(diagnostics: readonly Diagnostic[]): void {
    this.#diagnostics.push(...this.#masked(diagnostics));
    this.#hasErrored ||= hasErrors(diagnostics);
  }

  /** The file's own expressions are evaluated outside any run, where nothing else hides a secret. */
  #masked(diagnostics: readonly Diagnostic[]): Diagnostic[] {
    const secrets = new SecretTexts([...this.values.secrets, ...this.#secrets]);
    return diagnostics.map((it) => messageWithout(it, secrets));
  }

  #attempt<Result>(work: () => Result): Result | undefined {
    try {
      return work();
    } catch (caught) {
      this.#report(diagnosticsOf(caught));
      return undefined;
    }
  }

  /** A variable that no run has read must be sound too. One that reads a run is left, since that may have been a plan. */
  #checkUnusedVariables(): void {
    const { values } = this;
    for (const name of this.#file.variables.keys()) {
      const runs = runsBehind(this.#file, [{ kind: "var", name }]);
      if (runs.length === 0 && !this.#hasErrored) this.#attempt(() => values.variable(name));
    }
  }

  async #take(run: LoadedRun): Promise<void> {
    let result = withoutResult(run, "error");
    try {
      result = this.#isStopping ? withoutResult(run, "skip") : await this.#timed(run);
    } finally {
      this.#hasErrored ||= result.status === "error";
    }
    this.#results.set(run.name, { ...result, outcome: undefined });
    this.options.observer.runEnded(this.#file.name, result);
  }

  async #timed(run: LoadedRun): Promise<TestRunResult> {
    const { clock } = this.folder.host;
    const began = clock.now();
    this.options.observer.runBegan(this.#file.name, run.name);
    const result = run.mistakes.length > 0 ? withoutResult(run, "error", run.mistakes) : await this.#carryOut(run);
    return result.status === "skip" ? result : { ...result, timing: { began, milliseconds: clock.now() - began } };
  }

  async #carryOut(run: LoadedRun): Promise<TestRunResult> {
    try {
      const inputs = inputsOfRun(this.values, run);
      const state = this.#stateFor(run);
      const testRun = new TestRun(run, inputs, this.values, state.access, this.options);
      const result = await testRun.perform().finally(() => {
        if (testRun.hasApplied)
          state.lastApplied = { configuration: inputs.configuration, variables: inputs.variables };
        if (testRun.secrets) this.#noteSecrets(testRun.secrets);
      });
      state.hasFailedRun ||= result.status !== "pass" && result.record !== undefined;
      return result;
    } catch (caught) {
      if (!(caught instanceof FileMistake)) return withoutResult(run, "error", this.#masked(diagnosticsOf(caught)));
      this.#report(caught.diagnostics);
      return withoutResult(run, "skip");
    }
  }

  #noteSecrets(secrets: RunSecrets): void {
    for (const text of secrets.texts()) this.#secrets.add(text);
  }

  #stateFor({ stateKey }: LoadedRun): StateInUse {
    const known = this.#states.get(stateKey);
    if (known) return known;
    const place = { file: this.#file.name, rank: rankOf(this.runs, stateKey), reads: ranksReadBy(this.runs, stateKey) };
    const state = { access: new StateAccess(this.folder, this.states.create(place)) };
    this.#states.set(stateKey, state);
    return state;
  }

  async #finishState(key: string): Promise<void> {
    const state = this.#states.get(key);
    if (!state) return;
    try {
      if (!(await this.#emptied(state))) return;
      if (!state.hasFailedRun) return this.states.remove(state.access.state);
      const problems = await redactRecord(state.access, this.#secrets);
      this.#report(problems);
      if (hasErrors(problems)) this.states.remove(state.access.state);
      else this.states.keepAsRecord(state.access.state);
    } catch (caught) {
      this.#report(diagnosticsOf(caught));
    }
  }

  /** The first signal has stopped the runs. Only the second stops their teardown. */
  async #emptied({ access, lastApplied }: StateInUse): Promise<boolean> {
    if (!lastApplied) return true;
    const { observer, forceSignal } = this.options;
    const secrets: RunSecrets[] = [];
    const teardown = await tearDown(access, {
      options: { ...this.options, signal: forceSignal, answerDoubt: undefined },
      isCleanup: false,
      inputsFrom: () => lastApplied,
      onBegin: (run) => observer.teardownBegan(this.#file.name, run),
      onSecrets: (it) => secrets.push(it),
    });
    for (const it of secrets) this.#noteSecrets(it);
    if (!teardown) return true;
    observer.teardownEnded(teardown);
    this.#hasErrored ||= teardown.left !== undefined || hasErrors(teardown.diagnostics);
    return !teardown.left;
  }
}
