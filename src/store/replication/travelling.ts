import { memoryDatabase } from "../../../journal/database.js";
import type { RunSummary } from "../../../journal/event.js";
import { Journal, type JournalOptions } from "../../../journal/journal.js";
import { type Diagnostic, diagnosticsOf, fail, warning } from "../../syntax/diagnostic.js";
import { type HeldLock, isLockOf, lastWriter } from "../liveness.js";
import type { SideFiles } from "../storage.js";
import type { OpenOptions } from "../store.js";
import { catchUp, fetchNewBatches, fillInHistory } from "./catch-up.js";
import { divergenceOf } from "./divergence.js";
import { Sender } from "./sender.js";
import type { LogOrigin, SharedLog } from "./shared-log.js";

const FENCE_ATTEMPTS = 20;
const FOLLOW_MILLISECONDS = 2000;

/** The file on this machine that holds the copy. */
export interface JournalCopy {
  /** For messages. */
  readonly name: string;
  open(access: "write" | "plan", isLockHeld: JournalOptions["isLockHeld"]): Journal;
  /** Moves the closed file out of the way, and gives its new name. */
  setAside(): string;
}

/** The state's lock, which shows whether the latest run still lives. */
export interface WatchedLock {
  /** Present while this process holds it. */
  readonly id?: string;
  holder(): Promise<HeldLock | undefined>;
}

/** The local copy of a shared journal. */
export class TravellingJournal {
  journal: Journal;
  sideFiles: SideFiles;
  sender: Sender | undefined;
  readonly warnings: Diagnostic[] = [];
  /** What a reader last saw of the latest run's lock. `isHeld` is undefined where the store would not say. */
  #sighting: { readonly run: string; readonly isHeld: boolean | undefined } | undefined;
  #cancelFollowing: (() => void) | undefined;
  #following: Promise<unknown> | undefined;
  #isClosed = false;

  constructor(
    private readonly copy: JournalCopy,
    private readonly log: SharedLog,
    private readonly lock: WatchedLock,
    private readonly options: OpenOptions,
  ) {
    this.sideFiles = log.sideFiles;
    this.journal = this.#openCopy();
  }

  async synchronise(): Promise<void> {
    const { access, history } = this.options;
    try {
      if (access === "write") await this.#takeOver();
      else await this.#read();
      if (history) await fillInHistory(this.journal, this.log);
      if (access === "read") await this.#lookAtLock();
    } catch (caught) {
      throw this.journal.explain(caught);
    }
    if (history && access === "read") this.#follow();
  }

  async close(): Promise<void> {
    this.#isClosed = true;
    this.#cancelFollowing?.();
    await this.#following;
    this.journal.tables.database.close();
  }

  /** Catching up writes to the copy, so even a reader opens it as a plan does. */
  #openCopy(): Journal {
    return this.copy.open(this.options.access === "write" ? "write" : "plan", (run) => this.#holds(run));
  }

  /** Whether an unfinished run still holds the lock. Undefined where that cannot be told. */
  #holds({ id, facts }: RunSummary): boolean | undefined {
    if (this.options.access !== "read") return this.lock.id !== undefined && facts.lock === this.lock.id;
    // A run that has begun since the last look at the lock has just sent a batch, so it counts as alive.
    return lastWriter(this.journal) === id && (this.#sighting?.run !== id || this.#sighting.isHeld);
  }

  async #lookAtLock(): Promise<void> {
    const run = this.journal.run(lastWriter(this.journal) ?? "");
    if (!run || run.status !== undefined || run.facts.lock === null) return;
    const isHeld = await this.lock.holder().then(
      (held) => isLockOf(run, held),
      (caught: unknown) => void diagnosticsOf(caught),
    );
    // A run lets go of its lock after its last batch, which may have come since this copy caught up.
    if (isHeld === false) await this.#fetchNew();
    this.#sighting = { run: run.id, isHeld };
  }

  async #fetchNew(): Promise<void> {
    const origin = await this.log.origin();
    if (origin) await fetchNewBatches(this.journal, this.log, { ...origin, start: 1 });
  }

  async #read(): Promise<void> {
    const origin = await this.log.origin();
    if (await catchUp(this.journal, this.log, origin)) return;
    // Only the lock's holder may set a diverged copy aside. Anybody else reads the shared journal in memory, together
    // with the side files that the holder would leave, and so sees the same doubts.
    const { records } = await divergenceOf(this.journal, this.log, origin);
    const { sideFiles } = this.log;
    this.sideFiles = {
      ...sideFiles,
      list: async () => [...new Set([...(await sideFiles.list()), ...records.keys()])],
      get: async (name) => records.get(name) ?? sideFiles.get(name),
    };
    this.journal.tables.database.close();
    this.journal = new Journal(memoryDatabase(), this.journal.options);
    await catchUp(this.journal, this.log, origin);
  }

  /** Catches up and takes the next batch number. A former holder that still lives may take it first, hence the loop. */
  async #takeOver(): Promise<void> {
    const origin = (await this.log.origin()) ?? (await this.log.begin());
    for (let attempt = 0; attempt < FENCE_ATTEMPTS; attempt++) {
      if (!(await catchUp(this.journal, this.log, origin))) {
        await this.#setAside(origin);
        continue;
      }
      this.sender = new Sender(this.journal, this.log, origin);
      if (await this.sender.fence()) return;
    }
    fail("Another run is writing the journal", `${this.log.name} keeps growing. Wait for that run to end.`);
  }

  async #setAside(origin: LogOrigin): Promise<void> {
    const { records, lines } = await divergenceOf(this.journal, this.log, origin);
    for (const [name, text] of records) await this.sideFiles.put(name, text);
    const { name } = this.copy;
    this.journal.tables.database.close();
    const apart = this.copy.setAside();
    this.journal = this.#openCopy();
    const summary = `${name} holds events that ${this.log.name} does not: another run took over, or the shared journal was restored or replaced. It is now ${apart}, and cairn goes on from the shared one.`;
    this.warnings.push(warning("The local journal was set aside", [summary, ...lines].join("\n")));
  }

  /** Keeps fetching new batches, for `log -follow` and the page. A store that cannot be reached for a while only delays them. */
  #follow(): void {
    if (this.#isClosed) return;
    const look = (): void => {
      this.#following = this.#fetchNew()
        .then(() => this.#lookAtLock())
        .catch(() => {
          if (this.#sighting?.isHeld) this.#sighting = { ...this.#sighting, isHeld: undefined };
        })
        .then(() => this.#follow());
    };
    this.#cancelFollowing = this.journal.clock.after(FOLLOW_MILLISECONDS, look, { isBackground: true });
  }
}
