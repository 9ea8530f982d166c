import assert from "node:assert/strict";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { replayRun } from "../../src/audit/replay.js";
import type { ExecutionOptions, RunResult } from "../../src/engine/api.js";
import { openProject } from "../../src/engine/project.js";
import { withHistory } from "../../src/history/history.js";
import { VirtualClock } from "./clock.js";
import { Cloud } from "./cloud.js";
import { configurationOf } from "./configuration.js";
import type { Design } from "./design.js";
import { assertBarriers, assertInOrder, assertNothingLost, assertReplays } from "./invariants.js";
import { type Mishap, simulatedProvider, type Write } from "./provider.js";
import type { Random } from "./random.js";
import { CrashingStorage, type Sabotage } from "./storage.js";

/** What goes wrong in one command. */
export interface Trouble {
  /** The storage's writes and the clock's steps are counted from this call to the cloud on. */
  readonly afterCalls?: number;
  readonly crashAtWrite?: number;
  readonly crashAtStep?: number;
  readonly interruptAtStep?: number;
  readonly diskFull?: { readonly from: number; readonly until: number };
  readonly mishaps?: readonly Mishap[];
}

type Project = ReturnType<typeof openProject>;
export type Command = (project: Project, options: ExecutionOptions) => Promise<RunResult>;

/** The real engine with a simulated cloud, storage and clock. It checks the invariants around every command. */
export class World {
  readonly cloud = new Cloud();
  readonly clock = new VirtualClock();
  readonly storage: CrashingStorage;
  readonly project: Project;
  /** All that happened, for a failure's message. */
  readonly story: string[] = [];
  /** The runs that have had a plan of their own approved. */
  readonly undertakings = new Set<string>();
  #design: Design;
  #trouble: Trouble = {};
  #writes: Write[] = [];
  #hasCrashed = false;
  #violation?: unknown;

  constructor(
    private readonly directory: string,
    readonly random: Random,
    sabotage?: Sabotage,
  ) {
    const { clock, cloud } = this;
    let ids = 0;
    this.storage = new CrashingStorage(clock, sabotage);
    const provider = simulatedProvider(cloud, {
      delay: () => clock.sleep(random.below(random.chance(10) ? 1500 : 60)),
      mishap: (call) => this.#mishap(call),
      onWrite: (write) => this.#witness(write),
    });
    this.project = openProject({
      directory,
      clock,
      environment: {},
      backend: this.storage.backend,
      providers: { "example/sim": provider },
      newId: () => String(++ids).padStart(26, "0"),
      findCommit: async () => undefined,
    });
  }

  get state() {
    return this.storage.durable;
  }

  configure(design: Design): void {
    this.#design = design;
    mkdirSync(join(this.directory, "child"), { recursive: true });
    for (const [name, text] of Object.entries(configurationOf(design))) {
      writeFileSync(join(this.directory, name), text);
      this.story.push(`-- ${name}\n${text}`);
    }
  }

  /** A command that is killed has no result. */
  async run(name: string, command: Command, trouble: Trouble = {}): Promise<RunResult | undefined> {
    const { storage, story, cloud } = this;
    const parallelism = this.random.pick([1, 2, 10]);
    const interruption = new AbortController();
    story.push(`$ ${name} ${JSON.stringify({ parallelism, ...trouble })}`);
    [this.#trouble, this.#writes, this.#hasCrashed] = [trouble, [], false];
    let [writes, steps] = [0, 0];
    const hasBegun = () => this.#writes.length >= (trouble.afterCalls ?? 0);
    storage.beforeWrite = () => {
      if (!hasBegun()) return;
      if (++writes === trouble.crashAtWrite) this.#crash();
      if (writes >= trouble.diskFull?.from && writes <= trouble.diskFull?.until) throw new Error("the disk is full");
    };
    const ended = await this.clock.drive(command(this.project, { parallelism, signal: interruption.signal }), () => {
      if (!hasBegun()) return true;
      if (++steps === trouble.crashAtStep) this.#crash();
      if (steps === trouble.interruptAtStep) interruption.abort();
      return !this.#hasCrashed;
    });
    const result = this.#hasCrashed ? undefined : ended;
    for (const { severity, summary, detail, address = "" } of result?.diagnostics ?? [])
      story.push(`  ${severity}: ${address} ${summary}: ${detail}`);
    story.push(
      `  => ${result?.status ?? "killed"}, in doubt: ${[...this.state.doubts.keys()].join(", ") || "nothing"}`,
    );
    if (this.state.undertaking) this.undertakings.add(this.state.undertaking.runs[0]);
    if (this.#violation) throw this.#violation;
    assertNothingLost(cloud, this.state);
    if (result?.state && !trouble.diskFull) assertReplays(await this.project.state(), result.state);
    return result;
  }

  /** Checks the chain, and drives fresh actors through every run. */
  async audit(): Promise<void> {
    await withHistory(this.project, (history) => {
      assert.equal(history.journal.verify().problem, undefined);
      for (const run of history.runs()) Array.from(replayRun(history, run));
    });
  }

  /** A read that fails ends the plan, and so has to be rare. */
  #mishap(call: "read" | "write"): Mishap | undefined {
    const { mishaps = [] } = this.#trouble;
    return this.random.chance(call === "write" ? 25 : 3) ? this.random.pick(mishaps) : undefined;
  }

  #crash(): void {
    this.#hasCrashed = true;
    this.storage.memory.crash();
  }

  /** Throwing here would only look to the engine like a provider's bug. */
  #witness(write: Write): void {
    if (this.#hasCrashed) return;
    this.story.push(`  ${write.action} ${write.thing.id ?? write.thing.name}`);
    try {
      assertBarriers(write, this.state, this.cloud);
      assertInOrder(write, this.#writes, this.#design);
    } catch (caught) {
      this.#violation ??= caught;
    }
    this.#writes.push(write);
  }
}
