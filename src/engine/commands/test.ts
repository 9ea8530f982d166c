import { DiagnosticCollector } from "../../config/diagnostic-collector.js";
import { DiagnosticError, diagnosticsOf, warning } from "../../syntax/diagnostic.js";
import type { ProjectOptions } from "../api.js";
import { ProjectFolder } from "../run/project-folder.js";
import { FileRun } from "../testing/file-run.js";
import type { Leftover, Teardown, TestFileResult, TestOptions } from "../testing/results.js";
import { StateAccess } from "../testing/state-access.js";
import { readsFrom, type TestState, TestStates } from "../testing/states.js";
import { isFiltered, loadFiles, outsideValues, testFunctions } from "../testing/suite.js";
import { heldBack, recalledInputs, tearDown } from "../testing/teardown.js";

async function withStates<Result>(
  folder: ProjectFolder,
  options: TestOptions,
  use: (states: TestStates) => Promise<Result>,
): Promise<Result> {
  const states = new TestStates(folder.host, options.journalDirectory);
  try {
    return await use(states);
  } finally {
    await Promise.all([folder.plugins.close(), states.close()]);
  }
}

/** Says what earlier tests have left, and drops their states that hold nothing. Only the records of `spared` files stay. */
async function survey(
  folder: ProjectFolder,
  states: TestStates,
  spared: readonly string[],
  { observer }: TestOptions,
): Promise<void> {
  const leftovers: Leftover[] = [];
  for (const state of (await states.claimAbandoned()).abandoned) {
    if (state.isRecord && spared.includes(state.file)) continue;
    try {
      const remains = state.isRecord ? undefined : await new StateAccess(folder, state).remains();
      if (remains) leftovers.push(remains.left);
      else states.remove(state);
    } catch (caught) {
      const reasons = diagnosticsOf(caught).map(({ summary, detail }) => `${summary}. ${detail}`);
      observer.warned([warning(`What an earlier test of ${state.file} has left is not known`, reasons.join("\n"))]);
    }
  }
  await states.releaseClaims();
  if (leftovers.length > 0) observer.leftoversFound(leftovers);
}

/** Runs the test files one after another. It throws a DiagnosticError if none could begin. */
export async function runTests(project: ProjectOptions, options: TestOptions): Promise<TestFileResult[]> {
  const folder = new ProjectFolder(project);
  return withStates(folder, options, async (states) => {
    const { chosen, others } = loadFiles(folder.host, options);
    options.observer.suiteFound(
      chosen.map(({ values, runs }) => ({ name: values.file.name, runs: runs.map(({ name }) => name) })),
    );
    await survey(folder, states, others, options);
    if (chosen.length > 0) await states.begin();
    const results: TestFileResult[] = [];
    for (const { values, runs } of chosen)
      results.push(await new FileRun(folder, states, values, runs, options).perform());
    return results;
  });
}

export interface Cleanup {
  readonly teardowns: readonly Teardown[];
  /** The files whose tests another command is still running. */
  readonly running: readonly string[];
}

async function cleanUpState(
  folder: ProjectFolder,
  states: TestStates,
  state: TestState,
  options: TestOptions,
): Promise<Teardown | undefined> {
  const { observer } = options;
  const teardown = await tearDown(new StateAccess(folder, state), {
    options,
    isCleanup: true,
    inputsFrom: (stored) =>
      recalledInputs(stored, testFunctions(folder.host), (declared) => {
        const problems = new DiagnosticCollector();
        const values = outsideValues(folder.host, options, state.file, declared, problems);
        if (problems.failed) throw new DiagnosticError(problems.diagnostics);
        return values;
      }),
    onBegin: (run) => observer.teardownBegan(state.file, run),
  });
  if (!teardown?.left) states.remove(state);
  return teardown;
}

/** Destroys what earlier tests have left, from what they stored. It reads none of today's `.tf` or test files. */
export async function cleanUpTests(project: ProjectOptions, options: TestOptions): Promise<Cleanup> {
  const folder = new ProjectFolder(project);
  const isChosen = ({ file, isRecord }: TestState): boolean => !isRecord && isFiltered(options.filters, file);
  return withStates(folder, options, async (states) => {
    const { abandoned, inUse } = await states.claimAbandoned();
    const teardowns: Teardown[] = [];
    /** Each with the run whose objects are in the way. */
    const unemptied: { readonly state: TestState; readonly run: string }[] = [];
    for (const state of abandoned.filter(isChosen)) {
      const user = unemptied.find((it) => readsFrom(it.state, state));
      const attempt = user
        ? heldBack(new StateAccess(folder, state), user.run)
        : cleanUpState(folder, states, state, options);
      const teardown = await attempt.catch(
        (caught: unknown): Teardown => ({
          file: state.file,
          run: "",
          destroyed: 0,
          diagnostics: diagnosticsOf(caught),
        }),
      );
      const run = user?.run ?? teardown?.left?.run;
      if (run !== undefined) unemptied.push({ state, run });
      if (!teardown) continue;
      options.observer.teardownEnded(teardown);
      teardowns.push(teardown);
    }
    return { teardowns, running: [...new Set(inUse.filter(isChosen).map(({ file }) => file))] };
  });
}
