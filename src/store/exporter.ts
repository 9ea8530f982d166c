import { sha256OfPieces } from "../../journal/row.js";
import { runEvent } from "../records/events.js";
import { stateFilePieces } from "../state/file-writer.js";
import type { TrackedState } from "../state/tracked-state.js";
import { confirmation, type Finding } from "./reconcile.js";
import type { Storage } from "./storage.js";

const INTERVAL_MILLISECONDS = 1000;
/** Waiting nine times as long as an export took keeps exporting under a tenth of the time. */
const REST_FACTOR = 9;

/** What an export needs of its run. */
interface Recorder {
  note(finding: Finding): void;
  durable(): Promise<void>;
  /** Whether another run has changed the state meanwhile, so that an export of this run's would undo that. */
  isOverlapped(): boolean;
}

/** Keeps the state file close behind the journal during one run. */
export class Exporter {
  #restMilliseconds = INTERVAL_MILLISECONDS;
  #cancel: (() => void) | undefined;
  #running: Promise<void> | undefined;
  #nextCatchUp: Promise<void> | undefined;
  #stopped = false;
  /** The lineage and serial at the start of the run. Restoring an earlier state must not export a lower serial. */
  readonly #floor: { readonly lineage: string; readonly serial: number };

  constructor(
    private readonly tracked: TrackedState,
    private readonly storage: Storage,
    private readonly recorder: Recorder,
  ) {
    this.#floor = { lineage: tracked.state.lineage, serial: tracked.state.serial };
  }

  /** Sets the timer for the next export, if the file is behind and none is due. Call it after each change. */
  schedule(): void {
    if (this.#stopped || this.#cancel || this.#running || !this.tracked.file.unexported) return;
    this.#cancel = this.storage.journal.clock.after(this.#restMilliseconds, () => {
      this.#cancel = undefined;
      this.#running = this.#exportMeanwhile();
    });
  }

  /** Exports now, without waiting for the timer. Those who call during an export share the next one. */
  catchUp(): Promise<void> {
    this.#nextCatchUp ??= Promise.resolve(this.#running).then(() => {
      this.#nextCatchUp = undefined;
      if (this.#stopped || !this.tracked.file.unexported) return undefined;
      this.#cancel?.();
      this.#cancel = undefined;
      this.#running ??= this.#exportMeanwhile();
      return this.#running;
    });
    return this.#nextCatchUp;
  }

  /** Ends the periodic exports, and waits for one that is under way. */
  async stop(): Promise<void> {
    this.#stopped = true;
    this.#cancel?.();
    await this.#running;
  }

  /** The hash is safe in the journal before the file changes, so a kill at any point leaves a file that is known. */
  async export(): Promise<void> {
    if (this.recorder.isOverlapped()) throw new Error("another run has changed the state during this one");
    const { state } = this.tracked;
    const lineage = state.lineage || this.storage.newLineage();
    const serial = Math.max(state.serial, lineage === this.#floor.lineage ? this.#floor.serial : 0) + 1;
    const identify = { kind: "identify", lineage, serial } as const;
    this.tracked.apply(identify);
    const pieces = stateFilePieces(state);
    const hash = sha256OfPieces(pieces);
    this.recorder.note({
      event: runEvent("state.exporting", { serial }),
      effects: [identify, { kind: "announce", hash }],
    });
    await this.recorder.durable();
    await this.storage.file.write(pieces);
    this.recorder.note(confirmation(this.tracked, hash));
  }

  async #exportMeanwhile(): Promise<void> {
    const { clock } = this.storage.journal;
    const began = clock.now();
    // The journal holds everything, so the run goes on. The export at its end reports a lasting failure.
    await this.export().catch(() => {
      this.#stopped = true;
    });
    this.#restMilliseconds = Math.max(INTERVAL_MILLISECONDS, (clock.now() - began) * REST_FACTOR);
    this.#running = undefined;
    this.schedule();
  }
}
