import type { Clock } from "../../../journal/clock.js";
import type { InstanceAddress, ModuleAddress } from "../../config/address.js";
import type { Invocation } from "../../plan/invocation.js";
import type { ResourceChange } from "../../plan/plan.js";
import type { Diagnostic } from "../../syntax/diagnostic.js";
import type { Value } from "../../values/value.js";
import type { ModuleInstance } from "../modules/module-instance.js";

const STANDSTILL_POLL_MILLISECONDS = 2;

/** What a walk that is under way has worked out so far. */
export interface WalkFindings {
  readonly root: ModuleInstance;
  foundObject(address: InstanceAddress): Value | undefined;
}

/** A node that is about to be planned or to write, or that has just been evaluated or failed. */
export interface PausePoint {
  readonly kind: "plan" | "write" | "value" | "failure";
  readonly node: string;
  readonly address?: InstanceAddress;
  /** For a named value: the module instance in which it was evaluated, or failed. */
  readonly module?: ModuleAddress;
  /** For a write: as it will be carried out, with the values now known. */
  readonly change?: ResourceChange;
  /** The same for the write that is an action. */
  readonly invocation?: Invocation;
  readonly diagnostics?: readonly Diagnostic[];
  readonly findings: WalkFindings;
  /** Resolves once each other node has ended, is held too, or waits for one that is. */
  standstill(): Promise<void>;
}

export interface PauseSettings {
  /** Without it nothing is held. */
  readonly pause?: (point: PausePoint) => Promise<void>;
  readonly findings: WalkFindings;
  readonly clock: Clock;
  /** Whether tasks are ready, and will start once the event loop has turned. */
  hasReadyTasks(): boolean;
}

/** Lets a debugger hold nodes, and tells it when the rest of the walk has come to a stand. */
export class Pauses {
  /** The tasks that have started, and are neither over nor held. */
  #working = 0;

  constructor(private readonly settings: PauseSettings) {}

  taskStarted(): void {
    this.#working++;
  }

  taskEnded(): void {
    this.#working--;
  }

  /** To be called from inside a task. */
  async hold(point: Omit<PausePoint, "findings" | "standstill">): Promise<void> {
    const { pause, findings } = this.settings;
    if (!pause) return;
    this.#working--;
    await pause({ ...point, findings, standstill: () => this.#standstill() });
    this.#working++;
  }

  /** Looks from a timer, since the scheduler starts the next task a few promises after the last has ended. */
  async #standstill(): Promise<void> {
    const { clock, hasReadyTasks } = this.settings;
    do await new Promise<void>((resolve) => clock.after(STANDSTILL_POLL_MILLISECONDS, resolve));
    while (this.#working > 0 || hasReadyTasks());
  }
}
