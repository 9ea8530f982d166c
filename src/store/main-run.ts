import { isBusy } from "../../journal/busy.js";
import { type Facts, type NewEvent, RUN_STARTED, SHARED_LISTS } from "../../journal/event.js";
import { classify, JournalFault } from "../../journal/fault.js";
import { dropBefore, findCut } from "../../journal/prune.js";
import { admitRedactions } from "../../journal/redact.js";
import type { Changes } from "../../journal/redaction.js";
import { RunWriter } from "../../journal/writer.js";
import { runEvent } from "../records/events.js";
import type { RunStatus } from "../records/run-facts.js";
import { encodeEffect } from "../state/effect-codec.js";
import { formatStateFile } from "../state/file-writer.js";
import { trackedStateAt } from "../state/history.js";
import { ListWriter } from "../state/shared-lists.js";
import { type Effect, resumableRuns } from "../state/state.js";
import type { TrackedState } from "../state/tracked-state.js";
import { type Diagnostic, DiagnosticError, error, fail, warning } from "../syntax/diagnostic.js";
import { messageOf } from "../system/faults.js";
import { wordingOf } from "../values/limits.js";
import { Exporter } from "./exporter.js";
import { describeOutcome, outcomesIn, saveOutcomes, type WriteOutcome } from "./outcomes.js";
import type { Finding } from "./reconcile.js";
import { redactionEvent } from "./redaction/journal-search.js";
import { secretName, spentSideFiles } from "./side-files.js";
import type { Storage } from "./storage.js";
import type { Pruned, RunLog } from "./store.js";

/** Fewer effects than this are folded so quickly that a snapshot is not worth its room. */
const FEWEST_EFFECTS_FOR_SNAPSHOT = 500;

const isPastLimit = (caught: unknown): boolean =>
  caught instanceof DiagnosticError && caught.diagnostics.some(({ isLimit }) => isLimit);

/** A run on the main line: it may change the state. */
export class MainRun implements RunLog {
  readonly #writer: RunWriter;
  readonly #exporter: Exporter;
  readonly #lists = new ListWriter();
  /** The outcomes that are recorded and not yet durable. If the journal fails, these are what `#rescue` saves. */
  readonly #unsaved = new Set<() => WriteOutcome>();
  #secretsKept: Promise<unknown> = Promise.resolve();
  #failure: DiagnosticError | undefined;
  #hasSnapshot = false;

  /** `tracked` is the fold of the journal up to `foldedSeq`, with the findings' effects applied already. */
  constructor(
    readonly id: string,
    facts: Facts,
    private readonly tracked: TrackedState,
    private readonly storage: Storage,
    findings: readonly Finding[],
    private readonly foldedSeq: number,
    private readonly exports: boolean,
  ) {
    this.#writer = new RunWriter(storage.journal, id, true);
    this.#exporter = new Exporter(tracked, storage, {
      note: (finding) => this.#note(finding),
      durable: () => this.#flush(),
      isOverlapped: () => this.#isOverlapped(),
    });
    this.#writer.append({ name: RUN_STARTED, data: facts });
    for (const finding of findings) this.#append(finding);
    if (exports) this.#exporter.schedule();
  }

  record(event: NewEvent, effects: readonly Effect[] = []): void {
    for (const outcome of outcomesIn(this.tracked.state, effects)) this.#unsaved.add(outcome);
    this.#note({ event, effects });
    if (this.exports) this.#exporter.schedule();
  }

  async durable(): Promise<void> {
    if (!this.#failure) {
      await this.#flush().then(
        () => {
          this.#failure ??= this.storage.lost?.();
        },
        (failure: DiagnosticError) => {
          this.#failure ??= failure;
        },
      );
    }
    if (this.#failure) throw this.#failure;
  }

  async updateLocalFile(): Promise<void> {
    if (this.exports && this.storage.surroundings?.statePath) await this.#exporter.catchUp();
  }

  keepSecret(name: string, text: string): void {
    this.#secretsKept = Promise.all([this.#secretsKept, this.storage.sideFiles.put(secretName(this.id, name), text)]);
    // A failure is reported by the next barrier, and must not count as unhandled until then.
    this.#secretsKept.catch(() => undefined);
  }

  async prune(before: number): Promise<Pruned> {
    const { journal, replica } = this.storage;
    await this.durable();
    const cut = findCut(journal, before, [this.id, ...resumableRuns(this.tracked.state)]);
    const { head, runs, events } = cut;
    if (events === 0) return { runs, events };
    const values = trackedStateAt(journal, cut.seq - 1).encode();
    this.#writer.append(runEvent("journal.pruned", { before, head, runs, events }, values));
    if (replica) this.#snapshot();
    await this.durable();
    try {
      await replica?.startAt(Math.max(cut.seq, this.#firstNeededSeq()));
      await replica?.dropBefore(cut.seq);
      dropBefore(journal, cut.seq);
    } catch (caught) {
      throw this.#explain(caught);
    }
    return { runs, events };
  }

  async recordRedaction(changes: Changes, placeholder: string): Promise<void> {
    const { journal, replica } = this.storage;
    await this.durable();
    // The snapshot would undo what the other run has done.
    if (this.#isOverlapped())
      fail("Another run has changed the state meanwhile", "Nothing has been redacted. Run the command again.");
    admitRedactions(journal.tables);
    await replica?.expectRedaction();
    this.#snapshot();
    this.#writer.append(redactionEvent(changes, placeholder));
    await this.durable();
  }

  async finish(status: RunStatus, counts: Readonly<Record<string, number>>): ReturnType<RunLog["finish"]> {
    await this.#exporter.stop();
    // Whatever made the journal fail may be over by now, and then the queued events can still be written.
    this.#secretsKept = this.#secretsKept.catch(() => undefined);
    this.#writer.retry();
    const exportProblems = this.exports ? await this.#exportAtEnd(status) : [];
    if (this.#isSnapshotDue() && !this.#isOverlapped()) this.#snapshot();
    const stateFileBehind = exportProblems.length > 0 || undefined;
    const ending = stateFileBehind && status === "succeeded" ? "failed" : status;
    this.#writer.append(runEvent("run.finished", { status: ending, counts, stateFileBehind }));
    const { head, problems } = await this.#flush().then(
      async () => ({ head: this.#writer.head, problems: [...exportProblems, ...(await this.#tidy())] }),
      async (failure: DiagnosticError) => {
        this.#failure ??= failure;
        return { head: undefined, problems: await this.#rescue() };
      },
    );
    this.#writer.close();
    return {
      head: this.storage.isUnkept ? undefined : head,
      diagnostics: [...(this.#failure?.diagnostics ?? []), ...problems],
    };
  }

  /** Commits what is queued and stops exporting, without recording an end. The run then counts as interrupted. */
  async abandon(): Promise<void> {
    await this.#exporter.stop();
    this.#writer.close();
  }

  /** Makes all that is recorded durable. Unlike `durable`, it tries even after a failure, to save the outcomes. */
  async #flush(): Promise<void> {
    const covered = [...this.#unsaved];
    try {
      await Promise.all([this.#writer.durable(), this.#secretsKept]);
      await this.storage.replica?.send();
    } catch (caught) {
      throw this.#explain(caught);
    }
    for (const outcome of covered) this.#unsaved.delete(outcome);
  }

  /** Whether another run has had effects that this run's state lacks, which `-lock=false` on either side allows. */
  #isOverlapped(): boolean {
    return this.storage.journal.hasEffectsAfter(this.foldedSeq, this.id);
  }

  #note(finding: Finding): void {
    for (const effect of finding.effects) this.tracked.apply(effect);
    this.#append(finding);
  }

  #append({ event, effects }: Finding): void {
    const encoded = effects.map((effect) => encodeEffect(effect, this.#lists));
    const lists = this.#lists.takeAddition();
    this.#writer.append(lists ? { ...event, values: { ...event.values, [SHARED_LISTS]: lists } } : event, encoded);
  }

  #isSnapshotDue(): boolean {
    const { effectsSinceSnapshot, state } = this.tracked;
    if (effectsSinceSnapshot > Math.max(FEWEST_EFFECTS_FOR_SNAPSHOT, state.objects.size)) return true;
    return this.storage.replica?.wantsSnapshot === true && !this.#hasSnapshot;
  }

  #snapshot(): void {
    this.#writer.append(runEvent("state.snapshot", {}, this.tracked.encode()));
    this.tracked.effectsSinceSnapshot = 0;
    this.#hasSnapshot = true;
  }

  /** Where a new machine must start: it needs this run's snapshot, and the last apply's runs to resume or report it. */
  #firstNeededSeq(): number {
    const { undertaking } = this.tracked.state;
    const { journal } = this.storage;
    const needed = [...(undertaking?.runs ?? []), this.id].flatMap((id) => journal.run(id)?.firstSeq ?? []);
    return Math.min(...needed);
  }

  #explain(caught: unknown): DiagnosticError {
    const explained =
      classify(caught) instanceof JournalFault || isBusy(caught) ? this.storage.journal.explain(caught) : caught;
    if (explained instanceof DiagnosticError) return explained;
    const detail = `${this.storage.journalName}: ${messageOf(caught)}.\nNothing new was started after that. Make room or allow writing there, then run "cairn status".`;
    return new DiagnosticError([error("The journal cannot be written", detail)]);
  }

  async #exportAtEnd(status: RunStatus): Promise<Diagnostic[]> {
    const { file, state } = this.tracked;
    const isFirst = state.lineage === "" && status === "succeeded";
    if (!file.unexported && !isFirst && !this.storage.file.hasWrongDigest) return [];
    try {
      await this.#exporter.export();
      return [];
    } catch (caught) {
      const [reason, remedy] = isPastLimit(caught)
        ? [
            wordingOf("stateBytes")[1],
            'cairn goes on from it. The file is written again once the state is smaller: take objects out with "cairn state rm", "removed" blocks or "cairn destroy -target"',
          ]
        : [messageOf(caught), "cairn's next run exports them"];
      const detail = `${this.storage.file.name}: ${reason}.\nThe journal holds every change, and ${remedy}. Until then, do not let another tool use this state.`;
      return [error("The state cannot be exported", detail)];
    }
  }

  /** Erases the side files that nothing needs any more, and lets new machines start at the latest snapshot. */
  async #tidy(): Promise<Diagnostic[]> {
    const { sideFiles, replica, journal } = this.storage;
    const { state } = this.tracked;
    try {
      if (this.#isOverlapped()) return [];
      await Promise.all(spentSideFiles(await sideFiles.list(), state, journal).map((name) => sideFiles.remove(name)));
      if (this.#hasSnapshot) await replica?.startAt(this.#firstNeededSeq());
      return [];
    } catch (caught) {
      return [warning("The run's secrets may not be erased yet", `${messageOf(caught)}. The next run tries again.`)];
    }
  }

  /** After the journal has failed: saves the outcomes and the state wherever that still works, and names them. */
  async #rescue(): Promise<Diagnostic[]> {
    const outcomes = [...this.#unsaved].map((outcome) => outcome());
    if (outcomes.length === 0) return [];
    const areSaved = await saveOutcomes(this.storage.sideFiles, this.id, outcomes).then(
      () => true,
      () => false,
    );
    const place = this.#rescueState();
    const detail = [
      "These writes ended, but the journal may not hold their outcomes:",
      ...outcomes.map((outcome) => `  ${describeOutcome(outcome)}`),
      areSaved ? "The new ids are saved beside it, and the next run offers them." : "Keep this list.",
      '"cairn resolve -adopt=ID ADDRESS" takes in an object whose create is in doubt.',
      ...(place ? [`The whole state as this run knew it is in ${place}.`] : []),
    ];
    return [error("Some outcomes are not recorded", detail.join("\n"))];
  }

  /** Where the state was saved, if anywhere. One that is too large for a file must not cost the list of outcomes. */
  #rescueState(): string | undefined {
    try {
      return this.storage.rescue(formatStateFile(this.tracked.state));
    } catch (caught) {
      if (!isPastLimit(caught)) throw caught;
      return undefined;
    }
  }
}
