import { isFocused } from "../../graph/targeting.js";
import { encodePlan } from "../../plan/file.js";
import type { Plan, PlanSettings } from "../../plan/plan.js";
import { onlyRecords } from "../../plan/summary.js";
import type { DeferredWork } from "../../records/event-data.js";
import { runEvent } from "../../records/events.js";
import type { RunStatus } from "../../records/run-facts.js";
import { unreadEvent } from "../../records/unread.js";
import { differences, owedDifferences } from "../../state/difference.js";
import { objectKey } from "../../state/object.js";
import { type Effect, State } from "../../state/state.js";
import { type Diagnostic, error } from "../../syntax/diagnostic.js";
import type { ExecutionOptions } from "../api.js";
import type { ActiveRun } from "../applying/execution.js";
import { applyRound } from "../applying/round.js";
import { planRound } from "../planning/round.js";
import { focusOf } from "../planning/selection.js";
import { variableOriginsOf } from "../recovery/changed-variables.js";
import { lookForLostCreates, needsAnswer } from "../recovery/doubts.js";
import { notesOn } from "../resources/change-facts.js";
import { neighboursIn } from "../resources/neighbours.js";
import { amended } from "../resources/stored-values.js";
import { folderStanding } from "../rollback/folder-standing.js";
import { shortfallWarnings } from "../rollback/shortfall.js";
import { defaultedSecrets } from "../rollback/variables.js";
import type { CommandContext } from "../walk/command-context.js";
import { withHeartbeat } from "../walk/heartbeat.js";
import type { Command } from "./command.js";
import { PolicyCheck } from "./policy-check.js";

export interface RoundOptions extends ExecutionOptions {
  /** Gives a plan the marks that views of it need beyond its own. */
  readonly markSecrets?: (plan: Plan) => Plan;
}

/** An apply or destroy, from its first approved plan to its last round. */
export class Rounds {
  constructor(
    private readonly command: Command,
    private readonly context: CommandContext,
    private readonly run: ActiveRun,
    private readonly options: RoundOptions,
    /** The runs that have worked on it, this one included. */
    private readonly runs: readonly string[],
    /** The instances that earlier rounds have written or read. */
    private readonly settled = new Set<string>(),
  ) {}

  /** Plans, asks and applies until nothing is deferred. `previous` is the round before, if there was one. */
  async converge(
    settings: PlanSettings,
    previous?: { readonly plan: Plan; readonly round: number },
  ): Promise<RunStatus> {
    const { command, context, run } = this;
    let last = previous?.plan;
    const variableOrigins = previous ? previous.plan.variableOrigins : variableOriginsOf(context);
    for (let round = (previous?.round ?? 0) + 1; ; round++) {
      run.actors.startRound({ round, mode: settings.mode });
      const {
        plan: planned,
        diagnostics,
        checkWarnings,
      } = await planRound(context, run, last?.settings ?? settings, this.settled);
      const plan = { ...planned, variableOrigins };
      command.plan = plan;
      command.report([...diagnostics, ...(plan.errored ? checkWarnings : [])]);
      if (plan.errored) return this.#unfinished();
      if (last && deferralsOf(plan) === deferralsOf(last)) {
        command.report(stalemate(plan));
        return this.#unfinished();
      }
      command.report(shortfallWarnings(context, run.journal, plan));
      await command.provenance.catchUp();
      const objection = await this.review(plan, round);
      if (objection) return objection;
      await this.approve(plan, round, false);
      if (!(await this.carryOut(plan))) return this.#unfinished();
      if (!plan.deferred.length) return this.finish(plan);
      last = plan;
    }
  }

  /**
   * Shows a plan, and asks the policies and then the person. It resolves to the run's status if either is against it.
   * The policies see `judged`, where the person is asked about only a part of a round.
   */
  async review(plan: Plan, round: number, judged?: { plan: Plan; round: number }): Promise<RunStatus | undefined> {
    const { command, context, run, options } = this;
    const { markSecrets = (it) => it } = options;
    const shown = markSecrets(plan);
    await run.log.durable();
    await options.presentPlan?.(shown, round, context.schemas);
    const check = new PolicyCheck(command, context, run.log, options);
    const isAllowed = await (judged ? check.allows(judged.plan, judged.round) : check.allows(plan, round, shown));
    if (!isAllowed) return this.#unfinished();
    const isApproved = await withHeartbeat(
      context.clock,
      run.log,
      "approval",
      async () => (await options.approve?.(shown, round, context.schemas, command.takeWarnings())) ?? true,
    );
    return isApproved && !context.options.signal?.aborted ? undefined : "cancelled";
  }

  /** Makes the plan's prior state the state, and keeps what a resume would need. */
  async approve(plan: Plan, round: number, saved: boolean): Promise<void> {
    const { log, state, tally } = this.run;
    const effects: Effect[] = differences(state, Object.assign(plan.priorState.copy(), { checks: state.checks }));
    effects.push(...owedDifferences(state, plan.priorState));
    const changes = plan.changes.filter(({ action }) => action !== "no-op");
    if (plan.settings.mode === "destroy") {
      for (const { name } of plan.outputs) if (state.outputs.has(name)) effects.push({ kind: "output", name });
    }
    // An adopted object that the plan finds nothing to do about is finished.
    for (const change of plan.changes) {
      const object = change.action === "no-op" ? plan.priorState.objects.get(objectKey(change)) : undefined;
      if (object?.adopted && plan.settings.mode === "normal")
        effects.push({ kind: "put", object: amended(object, { adopted: undefined }) });
    }
    if (!onlyRecords(plan.settings)) {
      const priorState = Object.assign(new State(), { doubts: plan.priorState.doubts });
      const basis = { lineage: state.lineage, serial: state.serial, digest: "" };
      log.keepSecret(plan.id, encodePlan({ ...plan, basis, priorState, changes }));
      // Otherwise the journal could promise a resume whose plan was never stored.
      await log.durable();
      effects.push({ kind: "undertaking", undertaking: { runs: this.runs, status: "open" } });
    } else if (effects.length) effects.push({ kind: "supersede" });
    tally.imported += plan.changes.filter(({ importing }) => importing).length;
    const data = {
      plan: plan.id,
      time: plan.time,
      round,
      saved,
      operations: changes.length + (plan.invocations?.length ?? 0),
      focused: isFocused(focusOf(plan.settings)),
      invoke: plan.settings.invoke,
      defaulted: defaultedSecrets(this.context),
    };
    const hasRead = Object.keys(plan.fileReads ?? {}).length > 0;
    const values = hasRead ? { fileReads: JSON.stringify(plan.fileReads) } : undefined;
    if (saved)
      for (const note of notesOn(plan, this.context.schemas, neighboursIn(this.context, this.run))) log.record(note);
    if (saved && plan.unread) log.record(unreadEvent(plan.unread));
    log.record(runEvent("plan.approved", data, values), effects);
  }

  /** Resolves to whether all of the round is done. */
  async carryOut(plan: Plan): Promise<boolean> {
    if (plan.deferred.length) this.run.log.record(runEvent("work.deferred", { left: deferredWorkOf(plan) }));
    const { complete, diagnostics, checkWarnings } = await applyRound(this.context, this.run, plan);
    this.command.report([...diagnostics, ...checkWarnings]);
    if (!complete) this.command.report(await lookForLostCreates(this.context, this.run, this.run.log.id));
    for (const change of plan.changes)
      if (change.action !== "no-op" && change.action !== "delete") this.settled.add(objectKey(change));
    return complete;
  }

  /** What the plan defers was never approved, so it is no part of the apply that ends here. */
  finish(plan: Plan): RunStatus {
    const { settings, deferred } = plan;
    const undertaking = { runs: this.runs, status: "finished" } as const;
    if (!onlyRecords(settings)) this.run.log.record({ name: "work.finished" }, [{ kind: "undertaking", undertaking }]);
    this.command.report(folderStanding(this.context, plan));
    return deferred.length ? "deferred" : "succeeded";
  }

  #unfinished(): RunStatus {
    return unfinished(this.run);
  }
}

/** The status of a run that has left work undone. A doubt that needs a person outranks a failure. */
export const unfinished = ({ state, log }: ActiveRun): RunStatus =>
  [...state.doubts.values()].some((doubt) => needsAnswer(doubt, log.id)) ? "in_doubt" : "failed";

export const deferredWorkOf = ({ deferred }: Plan): DeferredWork[] =>
  deferred.map(({ change, reason, waitsFor }) => ({ address: objectKey(change), reason, waitsFor }));

const deferralsOf = ({ deferred }: Plan): string =>
  deferred.map(({ reason, change }) => `${reason} ${objectKey(change)}`).join("\n");

function stalemate({ deferred }: Plan): Diagnostic[] {
  const causes = deferred.filter(({ reason }) => reason !== "deferred_prereq");
  return (causes.length ? causes : deferred).map(({ change, waitsFor }) => ({
    ...error(
      "A deferred value never becomes known",
      `${objectKey(change)} still waits for ${waitsFor}, although all that it depends on has been applied. Keys cannot come from functions such as uuid() or timestamp().`,
    ),
    address: objectKey(change),
  }));
}
