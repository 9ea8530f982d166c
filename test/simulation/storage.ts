import { type MemoryBackend, memoryBackend } from "../../src/backends/drivers/memory/memory.js";
import type { JournalEvent } from "../../src/index.js";
import { effectsOf } from "../../src/state/history.js";
import { State } from "../../src/state/state.js";
import type { Backend, RunLog } from "../../src/store/store.js";
import type { VirtualClock } from "./clock.js";

/** Stands between the engine and a run's log, to take a barrier away. */
export type Sabotage = (log: RunLog, state: State) => Partial<RunLog>;

/** A backend in memory that can crash or fail at any write, and knows what would survive a crash now. */
export class CrashingStorage {
  /** The fold of the committed events alone. */
  readonly durable = new State();
  readonly memory: MemoryBackend;
  /** Called before each commit, export and write of a side file. It may throw, or crash `memory`. */
  beforeWrite = () => {};
  /** Called once `durable` has an event's effects. */
  afterEvent = (_event: JournalEvent) => {};

  constructor(
    clock: VirtualClock,
    private readonly sabotage?: Sabotage,
  ) {
    this.memory = memoryBackend({ clock, beforeWrite: () => this.beforeWrite() });
  }

  get backend(): Backend {
    return { ...this.memory, open: (workspace, options) => this.#open(workspace, options) };
  }

  async #open(...given: Parameters<Backend["open"]>) {
    const store = await this.memory.open(...given);
    const { journal, beginRun } = store;
    journal.committed.subscribe((event) => {
      for (const effect of effectsOf(journal, event)) this.durable.apply(effect);
      this.afterEvent(event);
    });
    store.beginRun = (id, facts) => {
      const log = beginRun(id, facts);
      return Object.assign(log, this.sabotage?.(log, store.state));
    };
    return store;
  }
}
