import { setMaxListeners } from "node:events";
import type { Observer } from "rxjs";
import type { JournalEvent } from "../../../journal/event.js";
import type { Configuration, Import, Module } from "../../config/module.js";
import type { GivenValue } from "../../config/variable-sources.js";
import { provenanceOf } from "../../history/provenance.js";
import type { Schemas } from "../../plan/object-value.js";
import type { Plan } from "../../plan/plan.js";
import type { Verdict } from "../../plan/verdict.js";
import { runEvent } from "../../records/events.js";
import type { RunStatus } from "../../records/run-facts.js";
import { runFacts } from "../../records/run-facts.js";
import type { OpenOptions, RunLog, StateStore } from "../../store/store.js";
import { type Diagnostic, DiagnosticError, diagnosticsOf, error, fail, hasErrors } from "../../syntax/diagnostic.js";
import { folderAsEntered } from "../../system/links.js";
import type { Trace } from "../../tracing/trace.js";
import type { OpenRun, RunOptions, RunResult } from "../api.js";
import { Durations } from "../applying/durations.js";
import type { ActiveRun, Tally } from "../applying/execution.js";
import { inspectorOf } from "../checking/inspection.js";
import { tellsOfGivenUpCall } from "../connections/interruptible-provider.js";
import { gatherVariables } from "../modules/variables.js";
import { endOrphans } from "../recovery/orphans.js";
import { Actors } from "../walk/actors.js";
import type { CommandContext } from "../walk/command-context.js";
import type { ProjectFolder } from "./project-folder.js";
import { inputsEvent } from "./run-facts.js";
import { RunProvenance } from "./run-provenance.js";
import { inRunSpan } from "./run-span.js";

/** How long providers have to answer a second signal before they are ended. */
const FORCED_STOP_MILLISECONDS = 3000;

/** Whether all that was approved has been carried out. */
const isDone = (status: RunStatus): boolean => status === "succeeded" || status === "deferred";

export interface CommandInputs {
  readonly configuration: Configuration;
  readonly variables: Map<string, GivenValue>;
  /** The imports whose resource blocks the plan is to generate. */
  readonly toGenerate?: readonly Import[];
}

/** One call of a project's method: what it opens, what it has to tell, and how it ends. */
export class Command {
  readonly tally: Tally = { added: 0, changed: 0, destroyed: 0, imported: 0, forgotten: 0 };
  readonly provenance: RunProvenance;
  readonly verdicts: Verdict[] = [];
  plan?: Plan;
  recovery?: RunResult["recovery"];
  generated?: RunResult["generated"];
  /** It counts where the options give none. */
  inheritedParallelism?: RunOptions["parallelism"];
  #diagnostics: Diagnostic[] = [];
  readonly #seen = new Set<string>();
  #store?: StateStore;
  #trace?: Trace;
  #log?: RunLog;
  #actors?: Actors;
  #openRun?: OpenRun;
  #schemas?: Schemas;

  constructor(
    readonly folder: ProjectFolder,
    private readonly operation: string,
    readonly options: RunOptions,
    private readonly events: Pick<Observer<JournalEvent>, "next">,
  ) {
    this.provenance = new RunProvenance(folder, options);
    // Each provider, provisioner and wait listens to these, and Node takes more than ten listeners for a leak.
    for (const signal of [options.signal, options.forceSignal]) if (signal) setMaxListeners(0, signal);
  }

  /** Keeps diagnostics for the result, each once: validation, planning and applying may all find the same thing. */
  readonly report = (diagnostics: readonly Diagnostic[]): void => {
    for (const diagnostic of diagnostics) {
      const { severity, summary, detail, range, address } = diagnostic;
      const key = JSON.stringify([
        severity,
        summary,
        detail,
        range?.file.name,
        range?.start,
        severity === "error" && address,
      ]);
      if (!this.#seen.has(key)) this.#diagnostics.push(diagnostic);
      this.#seen.add(key);
    }
  };

  /** Reports, and ends the command if there is an error. */
  require(diagnostics: readonly Diagnostic[]): void {
    if (hasErrors(diagnostics)) throw new DiagnosticError(diagnostics);
    this.report(diagnostics);
  }

  get diagnostics(): readonly Diagnostic[] {
    return this.#diagnostics;
  }

  /** The warnings so far, for a caller that shows them early. */
  takeWarnings(): Diagnostic[] {
    return this.#diagnostics.splice(0);
  }

  /** The folder's configuration, and the variables given for it. */
  load(): CommandInputs {
    const configuration = this.folder.configuration(this.options, this.report);
    const { values, diagnostics } = gatherVariables(this.folder.host, configuration.root.module, this.options);
    this.require(diagnostics);
    this.provenance.noteLoaded(configuration);
    return { configuration, variables: values };
  }

  async open(
    access: OpenOptions["access"],
    root?: Module,
    { leavesStateFile }: Pick<OpenOptions, "leavesStateFile"> = {},
  ): Promise<StateStore> {
    const { folder, options, operation } = this;
    const { parallelism = 1, lock, lockTimeoutMilliseconds, onLockWait, keep, repair, history, signal } = options;
    if (parallelism !== "auto" && (!Number.isInteger(parallelism) || parallelism < 1))
      fail("Invalid parallelism", 'It must be a whole number, one or more, or "auto".');
    const backend = await folder.backend(root, history);
    const store = await backend.open(folder.host.workspace, {
      access,
      operation,
      lock,
      lockTimeoutMilliseconds,
      onLockWait,
      keep,
      repair,
      leavesStateFile,
      history,
      signal,
    });
    this.#store = store;
    this.report(store.warnings);
    store.journal.committed.subscribe((event) => this.events.next(event));
    if (access === "write") await endOrphans(store);
    return store;
  }

  withContext<Result>(inputs: CommandInputs, use: (context: CommandContext) => Promise<Result>): Promise<Result> {
    const { folder } = this;
    const options = { ...this.options, parallelism: this.options.parallelism ?? this.inheritedParallelism };
    return folder.withContext(
      { ...inputs, options, state: this.#store?.state, warn: this.report, trace: this.#trace },
      async (context) => {
        this.#schemas = context.schemas;
        let cancel = (): void => {};
        const force = (): void => {
          void context.providers.interrupt();
          cancel = context.clock.after(FORCED_STOP_MILLISECONDS, () => void context.providers.close());
        };
        options.forceSignal?.addEventListener("abort", force, { once: true });
        try {
          const result = await use(context);
          if (this.#openRun) await options.pauseRun?.("end", this.#openRun);
          return result;
        } finally {
          options.forceSignal?.removeEventListener("abort", force);
          cancel();
        }
      },
    );
  }

  /** Starts the run. Until now nothing has been recorded. */
  async begin(
    store: StateStore,
    context?: CommandContext,
    resumed?: { readonly runs: readonly string[]; readonly actors: Actors },
  ): Promise<ActiveRun> {
    const { folder, operation, tally } = this;
    const command = folder.options.command ?? operation;
    if (resumed) this.provenance.inherit(provenanceOf(store.journal, resumed.runs.at(-1) ?? ""));
    const own = { operation, command, resumes: resumed?.runs };
    const place = { ...folder.host, directory: folderAsEntered(folder.host.directory, folder.host.environment) };
    const log = await this.provenance.begin(
      (found) => store.beginRun(folder.host.newId(), runFacts(place, { ...own, ...found })),
      context,
    );
    this.#log = log;
    this.#trace?.note({ "cairn.run.id": log.id });
    if (context) {
      log.record(inputsEvent(context, store.state));
      context.providers.onStart = (source, process) => log.record(runEvent("provider.started", { source, ...process }));
      if (context.paces) context.paces.log = log;
      const { journal, state } = store;
      this.#openRun = { id: log.id, journal, state, inspector: inspectorOf(context), durable: () => log.durable() };
      await this.options.pauseRun?.("start", this.#openRun);
    }
    const actors = resumed?.actors ?? new Actors();
    actors.log = log;
    actors.secrets = context?.secrets;
    this.#actors = actors;
    const { state, journal } = store;
    return { log, tally, actors, state, journal, began: folder.host.clock.now(), durations: new Durations(journal) };
  }

  /** Reports a failure of the journal once, in place of the copy that each node waiting for the journal has reported. */
  #reportFaults(faults: readonly Diagnostic[]): void {
    const details = new Set(faults.map(({ detail }) => detail));
    this.#diagnostics = this.#diagnostics.filter(({ address, detail }) => !(address && details.has(detail)));
    this.report(faults);
  }

  #hasLeftDoubt(): boolean {
    const doubts = this.#log && this.#store?.state.doubts.values();
    return [...(doubts ?? [])].some(({ run }) => run === this.#log?.id);
  }

  /** Runs the body, and whatever becomes of it ends the run and lets go of the state. */
  perform(body: () => Promise<RunStatus>): Promise<RunResult> {
    return inRunSpan(this.folder.host, this.operation, (trace) => {
      this.#trace = trace;
      return this.#runToEnd(body);
    });
  }

  async #runToEnd(body: () => Promise<RunStatus>): Promise<RunResult> {
    let status: RunStatus = "failed";
    let head: string | undefined;
    let isCutShort = false;
    try {
      status = await body();
    } catch (caught) {
      this.report(diagnosticsOf(caught));
    } finally {
      isCutShort = !isDone(status) && this.options.signal?.aborted === true;
      if (isCutShort && status !== "in_doubt") status = this.#hasLeftDoubt() ? "in_doubt" : "interrupted";
      try {
        this.#actors?.recordRemainingErrors(this.#diagnostics);
        await this.provenance.catchUp();
        const ended = await this.#log?.finish(status, this.tally);
        head = ended?.head;
        this.#reportFaults(ended?.diagnostics ?? []);
      } finally {
        await this.#store?.close().catch((caught: unknown) => this.report(diagnosticsOf(caught)));
      }
    }
    if (isDone(status) && hasErrors(this.#diagnostics)) status = "failed";
    if (isCutShort) {
      this.#diagnostics = this.#diagnostics.filter((diagnostic) => !tellsOfGivenUpCall(diagnostic));
      this.report([error("Interrupted", "Nothing new was started after the request to stop.")]);
    }
    const doubts = [...((this.#log && this.#store?.state.doubts.values()) ?? [])];
    const shown = {
      doubts: this.#actors?.secrets?.shownDoubts(doubts) ?? doubts,
      plan: this.plan,
      verdicts: this.verdicts,
      recovery: this.recovery,
      generated: this.generated,
      schemas: this.#schemas,
      state: this.#log && this.#store?.state,
    };
    return { ...shown, status, diagnostics: this.#diagnostics, run: this.#log?.id, head, counts: this.tally };
  }
}
