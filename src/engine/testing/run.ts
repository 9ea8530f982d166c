import { strayOverrides } from "../../config/tests/file-checks.js";
import type { PlanSettings } from "../../plan/plan.js";
import type { RunStatus } from "../../records/run-facts.js";
import type { StateStore } from "../../store/store.js";
import { type Diagnostic, hasErrors, warning } from "../../syntax/diagnostic.js";
import { onDiskAsync } from "../../system/faults.js";
import type { Value } from "../../values/value.js";
import type { ActiveRun } from "../applying/execution.js";
import type { Evaluator } from "../modules/evaluator.js";
import type { RunSecrets } from "../modules/run-secrets.js";
import { planRound } from "../planning/round.js";
import type { Command } from "../run/command.js";
import { prepare, settingsOf } from "../run/preparation.js";
import { Rounds } from "../run/rounds.js";
import type { CommandContext } from "../walk/command-context.js";
import { assertionScope, checkAssertions, outputsOf, undecidedChecks } from "./assertions.js";
import { isCheckWarning, isExpected, missingAmong, unexpectedAmong } from "./expectations.js";
import type { LoadedRun, RunInputs } from "./preparation.js";
import type { TestOptions, TestRunResult, TestStatus } from "./results.js";
import type { StateAccess } from "./state-access.js";
import { storeTeardownInputs } from "./teardown-inputs.js";
import type { TestValues } from "./values.js";

const FAILED_WHILE_PLANNING = warning(
  "Expected failure while planning",
  "The failure came in the plan, so the apply that this run asks for could not be made. Set command = plan.",
);

/** One run block, carried out as a plan or an apply on its state, and then judged. */
export class TestRun {
  /** Whether its apply has begun, so that its inputs are those to destroy the state with. */
  hasApplied = false;
  secrets?: RunSecrets;
  readonly #command: Command;
  /** That of its last walk. */
  #evaluator?: Evaluator;
  #status: TestStatus = "error";
  #isJudged = false;
  #failed: readonly Diagnostic[] = [];

  constructor(
    private readonly block: LoadedRun,
    readonly inputs: RunInputs,
    private readonly values: TestValues,
    private readonly access: StateAccess,
    private readonly options: TestOptions,
  ) {
    this.#command = access.command(block.command, block.name, options);
  }

  async perform(): Promise<Omit<TestRunResult, "timing">> {
    const { block, access } = this;
    const result = await this.#command.perform(() => this.#carryOut());
    const { plan, state, schemas, run } = result;
    const isExcused = (it: Diagnostic): boolean =>
      this.#isJudged && (isCheckWarning(it) || isExpected(block.expectedFailures, it));
    const diagnostics = result.diagnostics.filter((it) => !isExcused(it));
    const shown = block.command === "plan" ? plan && { plan } : this.hasApplied && state && { state };
    return {
      name: block.name,
      // The journal or the lock may still fail after the verdict.
      status: this.#status === "pass" && hasErrors(diagnostics) ? "error" : this.#status,
      diagnostics,
      expected: result.diagnostics.filter((it) => this.#isJudged && isExpected(block.expectedFailures, it)),
      assertions: { count: block.assertions.length, failed: this.#failed },
      outcome:
        shown && schemas && this.secrets
          ? { ...shown, schemas, secrets: this.secrets, configuration: this.inputs.configuration }
          : undefined,
      record: run === undefined ? undefined : { statePath: access.statePath, run },
    };
  }

  async #carryOut(): Promise<RunStatus> {
    const { block, inputs } = this;
    const command = this.#command;
    command.report([...strayOverrides(block.overrides, [block.configuration]), ...inputs.warnings]);
    const settings = settingsOf({ ...block.planOptions, defer: this.options.defer ?? false });
    command.provenance.noteLoaded(inputs.configuration);
    const store = await command.open(block.command === "plan" ? "plan" : "write");
    const { configuration, variables } = inputs;
    return command.withContext({ configuration, variables }, async (opened) => {
      const context: CommandContext = { ...opened, onWalked: (evaluator) => (this.#evaluator = evaluator) };
      this.secrets = context.secrets;
      context.secrets.noteTexts(this.values.secrets);
      context.mocks?.evaluateAll();
      await prepare(command, context, settings, store.state);
      const run = await command.begin(store, context);
      const status = await (block.command === "plan"
        ? this.#plan(context, run, settings)
        : this.#apply(context, run, settings, store));
      if (!this.#evaluator || status === "cancelled" || (status !== "succeeded" && this.options.signal?.aborted))
        return status;
      this.#status = await this.#judge(this.#evaluator);
      return this.#status === "pass" || status !== "succeeded" ? status : "failed";
    });
  }

  async #plan(context: CommandContext, run: ActiveRun, settings: PlanSettings): Promise<RunStatus> {
    run.actors.startRound({ round: 1, mode: settings.mode });
    const { plan, diagnostics, checkWarnings } = await planRound(context, run, settings, new Set(), {
      standsAlone: true,
    });
    this.#command.plan = plan;
    this.#command.report([...diagnostics, ...checkWarnings]);
    if (this.#evaluator && !plan.errored) this.#command.report(undecidedChecks(this.#evaluator));
    return plan.errored ? "failed" : "succeeded";
  }

  #apply(context: CommandContext, run: ActiveRun, settings: PlanSettings, store: StateStore): Promise<RunStatus> {
    const outputs = this.block.reads.flatMap((name): [string, Value][] => {
      const value = this.values.outputs.get(name);
      return value ? [[name, value]] : [];
    });
    const presentPlan = async (): Promise<void> => {
      await onDiskAsync("What the teardown needs cannot be stored", () =>
        storeTeardownInputs(store, this.inputs, outputs, context.workspace),
      );
      this.hasApplied = true;
    };
    return new Rounds(this.#command, context, run, { presentPlan }, [run.log.id]).converge(settings);
  }

  /** Reports its findings to the command, so that the journal has them too. */
  async #judge(evaluator: Evaluator): Promise<TestStatus> {
    const { block, values } = this;
    const command = this.#command;
    const found = [...command.diagnostics];
    if (block.command === "apply" && command.plan?.errored) {
      if (found.some((it) => it.severity === "error" && isExpected(block.expectedFailures, it)))
        command.report([FAILED_WHILE_PLANNING]);
      return "error";
    }
    this.#isJudged = true;
    const unexpected = unexpectedAmong(block.expectedFailures, found);
    const missing = missingAmong(block.expectedFailures, found);
    command.report([...unexpected, ...missing]);
    if (unexpected.length > 0 || (missing.length > 0 && block.command === "plan")) return "error";
    const scope = assertionScope(evaluator, values, this.inputs.undeclared);
    const { failed, errors } = await evaluator.evaluate(() => checkAssertions(block, evaluator, scope));
    const outputs = outputsOf(evaluator);
    values.outputs.set(block.name, outputs);
    this.secrets?.noteMarked(outputs);
    this.#failed = evaluator.diagnostics.concealed(failed);
    command.report([...this.#failed, ...evaluator.diagnostics.concealed(errors)]);
    return errors.length > 0 ? "error" : failed.length + missing.length > 0 ? "fail" : "pass";
  }
}
