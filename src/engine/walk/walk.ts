import type { ChartName } from "../../../machines/charts.js";
import {
  BUILT_IN_PROVIDER,
  type InstanceAddress,
  type ModuleAddress,
  type ProviderAddress,
} from "../../config/address.js";
import { formatInstance } from "../../config/address-text.js";
import type { Condition, ModuleNode, Resource } from "../../config/module.js";
import { resolveProvider } from "../../config/provider-resolution.js";
import { builtInFunctions } from "../../eval/functions/library.js";
import type { FunctionDefinition, Scope } from "../../eval/scope.js";
import { linkSoftEdges } from "../../graph/digraph.js";
import type { WalkGraph } from "../../graph/walk-graph.js";
import { decodeBody } from "../../providers/decode.js";
import type { BlockSchema, ResourceSchema } from "../../providers/schema.js";
import type { RecordedDiagnostic, RecordedGraph } from "../../records/event-data.js";
import type { CheckResult } from "../../state/state.js";
import { type Diagnostic, DiagnosticError, diagnosticsOf, fail, hasErrors } from "../../syntax/diagnostic.js";
import { positionOf } from "../../syntax/position.js";
import type { Range } from "../../syntax/source.js";
import { didYouMean } from "../../syntax/suggest.js";
import type { Body, CallExpression } from "../../syntax/tree.js";
import { boolValue, stringValue, unknownValue } from "../../values/construct.js";
import { withMarks } from "../../values/marks.js";
import { atPluginPrecision } from "../../values/precision.js";
import { EPHEMERAL, type Value } from "../../values/value.js";
import type { PausePoint } from "../api.js";
import type { Findings } from "../checking/inspection.js";
import { CheckBook, judge, type Verdict } from "../modules/checks.js";
import type { Expansion, Repeat } from "../modules/expansion.js";
import { FunctionTable } from "../modules/function-table.js";
import { ModuleInstance } from "../modules/module-instance.js";
import { ModuleScope, type Surroundings } from "../modules/module-scope.js";
import { type Outcome, Scheduler, type Task } from "../scheduling/scheduler.js";
import type { Actors, NodeActor } from "./actors.js";
import type { CommandContext } from "./command-context.js";
import type { ProviderConnection } from "./provider-task.js";

const DEFAULT_PARALLELISM = 10;
const STANDSTILL_POLL_MILLISECONDS = 2;

export interface WalkSettings {
  /** "recover" configures providers from stored objects alone. "inspect" evaluates what it can, and calls nothing. */
  readonly phase: "validate" | "plan" | "apply" | "recover" | "inspect";
  readonly actors: Actors;
  readonly planTime?: number;
  /** Functions such as `uuid` give unknown values, as they always do in validation and planning. */
  readonly pure?: boolean;
  /** Conditions are not checked. */
  readonly destroying?: boolean;
  /** A false condition only warns, since the run is there to record things as they are. */
  readonly onlyRefreshing?: boolean;
  readonly targeted?: boolean;
  readonly refusesUnknownKeys?: boolean;
  /** The value of an instance for which the walk itself has none. */
  readonly storedValue?: (address: InstanceAddress) => Value | undefined;
}

/** What a task is about. */
export interface Subject {
  readonly node: string;
  readonly chart: ChartName;
  /** Absent where the node is a declaration. */
  readonly address?: InstanceAddress;
  /** Where errors that have no place of their own point. */
  readonly range?: Range;
  readonly cost?: number;
  /** Its errors count as warnings. */
  readonly isAdvisory?: boolean;
  /** For a named value: the module instance that it is being evaluated in. */
  readonly module?: () => ModuleAddress;
}

/** One pass over a graph: the values found so far, the running providers, and what went wrong. */
export class Walk implements Surroundings, Findings {
  readonly root: ModuleInstance;
  readonly diagnostics: Diagnostic[] = [];
  /** Kept apart, since an apply checks again and has the last word. */
  readonly checkWarnings: Diagnostic[] = [];
  readonly checks = new CheckBook();
  /** Planned objects and open ephemeral resources, by address. */
  readonly values = new Map<string, Value>();
  readonly connections = new Map<string, ProviderConnection>();
  readonly constants: ReadonlyMap<string, Value>;
  readonly functions: FunctionTable;
  readonly #instances = new Map<ModuleNode, ModuleInstance[]>();
  #scheduler: Scheduler | undefined;
  #halted = false;
  /** The tasks that have started, and are neither over nor held by a debugger. */
  #working = 0;

  constructor(
    readonly context: CommandContext,
    readonly settings: WalkSettings,
  ) {
    const { configuration, directory, environment, clock, providers } = context;
    const { phase, planTime } = settings;
    settings.actors.secrets = context.secrets;
    this.root = new ModuleInstance(configuration.root);
    this.#instances.set(configuration.root, [this.root]);
    this.constants = new Map<string, Value>([
      ["path.root", stringValue(".")],
      ["path.cwd", stringValue(context.originalDirectory)],
      ["terraform.workspace", stringValue(context.workspace)],
      ["terraform.applying", withMarks(boolValue(phase === "apply"), EPHEMERAL)],
    ]);
    const pure = settings.pure || phase === "validate" || phase === "plan";
    const host = {
      directory,
      home: environment.HOME,
      now: () => clock.now(),
      planTime,
      pure,
      console: phase === "inspect",
    };
    this.functions = new FunctionTable(builtInFunctions(host), context.schemas, (source) => providers.any(source));
  }

  get isStopping(): boolean {
    return this.#halted || this.context.options.signal?.aborted === true;
  }

  /** A destroy checks nothing, so all of its results are unknown. */
  get checkResults(): CheckResult[] {
    return (this.settings.destroying ? new CheckBook() : this.checks).results(this.context.declarations);
  }

  /** Nothing new starts. */
  halt(): void {
    this.#halted = true;
  }

  instancesOf(node: ModuleNode): ModuleInstance[] {
    const instances = this.#instances.get(node) ?? [];
    this.#instances.set(node, instances);
    return instances;
  }

  scope(instance: ModuleInstance, repeat?: Repeat, self?: Value): Scope {
    return new ModuleScope(this, instance, repeat, self);
  }

  instanceValue(instance: ModuleInstance, resource: Resource, { key }: Repeat): Value {
    const value = this.#valueAt(instance.addressOf(resource, key));
    const provider = resolveProvider(instance.node, resource.provider);
    if (value) return provider.source === BUILT_IN_PROVIDER ? value : atPluginPrecision(value);
    if (!resource.count || !this.#leavesOut) return unknownValue();
    return unknownValue(this.schemaOf(provider, resource).block.type);
  }

  get #leavesOut(): boolean {
    return Boolean(this.settings.onlyRefreshing || this.settings.targeted);
  }

  #valueAt(address: InstanceAddress): Value | undefined {
    return this.values.get(formatInstance(address)) ?? this.settings.storedValue?.(address);
  }

  /** A run that leaves things out sees only the instances that exist or that it plans, with no gaps in a count. */
  visible(instance: ModuleInstance, resource: Resource, expansion: Expansion): Expansion {
    const { by, repeats } = expansion;
    if (!by || !this.#leavesOut) return expansion;
    const exists = ({ key }: Repeat): boolean => this.#valueAt(instance.addressOf(resource, key)) !== undefined;
    return {
      by,
      repeats: by === "count" ? repeats.slice(0, repeats.findLastIndex(exists) + 1) : repeats.filter(exists),
    };
  }

  findFunction(instance: ModuleInstance, call: CallExpression): FunctionDefinition {
    return this.functions.find(instance.node.module, call);
  }

  schemaOf({ source }: ProviderAddress, { mode, type }: Pick<Resource, "mode" | "type">): ResourceSchema {
    const catalogue = this.context.schemas.get(source)?.[mode];
    const what = { managed: "resource type", data: "data source", ephemeral: "ephemeral resource type" }[mode];
    return (
      catalogue?.get(type) ??
      fail(
        `Unknown ${what}`,
        `Provider ${source} has no ${what} "${type}".${didYouMean(type, catalogue?.keys() ?? [])}`,
      )
    );
  }

  /** Evaluates a block for a provider or a provisioner, whose messages may then quote the secrets in it. */
  async decode(body: Body, block: BlockSchema, scope: Scope): Promise<Value> {
    const value = await this.functions.evaluate(() => decodeBody(body, block, scope));
    this.context.secrets.note(value, block);
    return value;
  }

  #concealed(diagnostics: readonly Diagnostic[]): Diagnostic[] {
    return diagnostics.map((diagnostic) => this.context.secrets.conceal(diagnostic));
  }

  /** Keeps a call's warnings, or throws if it has errors. */
  accept(found: readonly Diagnostic[] = []): void {
    const diagnostics = this.#concealed(found);
    if (hasErrors(diagnostics)) throw new DiagnosticError(diagnostics);
    this.diagnostics.push(...diagnostics);
  }

  /** Checks conditions, notes the result under a declaration, and throws if one fails. */
  async require(
    id: string,
    object: string,
    conditions: readonly Condition[],
    scope: Scope,
    summary: string,
  ): Promise<void> {
    if (!conditions.length || this.settings.destroying) return;
    const verdict = await this.functions.evaluate(() => judge(conditions, scope, summary));
    this.checks.note(id, object, verdict);
    if (this.settings.onlyRefreshing) this.advise(verdict);
    // In validation a condition may be false for a block that turns out to have no instances.
    else if (this.settings.phase !== "validate" || verdict.status === "error") this.accept(verdict.diagnostics);
  }

  /** Warns of conditions that are false, but throws if one cannot be evaluated. */
  advise({ status, diagnostics }: Verdict): void {
    if (status === "error") this.accept(diagnostics);
    this.checkWarnings.push(...this.#concealed(diagnostics).map((it) => ({ ...it, severity: "warning" as const })));
  }

  /** Lets a debugger hold the node. Resolves to whether it may go on. */
  async pause(
    kind: PausePoint["kind"],
    subject: Subject,
    details?: Pick<PausePoint, "change" | "diagnostics">,
  ): Promise<boolean> {
    const { pause } = this.context.options;
    if (pause && this.settings.phase !== "validate") {
      const point = { kind, node: subject.node, address: subject.address, module: subject.module?.(), ...details };
      this.#working--;
      await pause({ ...point, findings: this, standstill: () => this.#standstill() });
      this.#working++;
    }
    return !this.isStopping;
  }

  /** It looks from a timer, since the scheduler starts the next task a few promises after the last has ended. */
  async #standstill(): Promise<void> {
    do await new Promise<void>((resolve) => this.context.clock.after(STANDSTILL_POLL_MILLISECONDS, resolve));
    while (this.#working > 0 || this.#scheduler?.isStandingBack);
  }

  foundObject(address: InstanceAddress): Value | undefined {
    const { phase, storedValue } = this.settings;
    // A destroy keeps deleted objects in sight, for the providers that they configure.
    const own = phase === "apply" && address.mode === "managed" ? undefined : this.values.get(formatInstance(address));
    return own ?? storedValue?.(address);
  }

  /** A task whose failure or skipping becomes a transition of its node. */
  task(subject: Subject, work: (actor: NodeActor) => Promise<Outcome>): Task {
    const { node, chart, address, cost } = subject;
    const actorOf = (): NodeActor => this.settings.actors.at(node, chart, address && formatInstance(address));
    return {
      node,
      cost,
      run: async () => {
        const actor = actorOf();
        this.#working++;
        try {
          return await work(actor);
        } catch (caught) {
          return await this.#failed(subject, actor, diagnosticsOf(caught));
        } finally {
          this.#working--;
          actor.rest();
        }
      },
      skip: (blockedBy) => {
        const actor = actorOf();
        if (actor.can("SKIP")) actor.send("SKIP", { data: { blockedBy } });
        actor.rest();
      },
    };
  }

  async #failed(subject: Subject, actor: NodeActor, found: readonly Diagnostic[]): Promise<boolean> {
    const placed = found.map((diagnostic) => ({
      ...diagnostic,
      severity: subject.isAdvisory ? ("warning" as const) : diagnostic.severity,
      range: diagnostic.range ?? subject.range,
      address:
        diagnostic.address ??
        (subject.address && this.settings.phase !== "validate" ? formatInstance(subject.address) : undefined),
    }));
    const diagnostics = this.#concealed(placed);
    (subject.isAdvisory ? this.checkWarnings : this.diagnostics).push(...diagnostics);
    if (actor.can("FAIL") && actor.state !== "inDoubt")
      actor.send("FAIL", { data: { errors: recordable(diagnostics) } });
    if (subject.isAdvisory || this.settings.phase === "inspect") return true;
    await this.pause("failure", subject, { diagnostics });
    return false;
  }

  async run({ graph, edges }: WalkGraph, tasks: Iterable<Task>): Promise<void> {
    const { phase, actors } = this.settings;
    const { options, providers, clock } = this.context;
    linkSoftEdges(graph, edges);
    const recorded: RecordedGraph = { nodes: graph.nodes, waitsFor: graph.waitsFor };
    if (phase !== "validate" && phase !== "inspect") actors.startWalk({ phase }, () => JSON.stringify(recorded));
    this.#scheduler = new Scheduler({
      clock,
      parallelism: options.parallelism ?? DEFAULT_PARALLELISM,
      isStopping: () => this.isStopping,
    });
    try {
      await this.#scheduler.run(graph, new Map([...tasks].map((task) => [task.node, task])));
    } finally {
      await providers.endClaimed();
      for (const id of this.connections.keys()) actors.at(id, "provider").send("STOP");
    }
  }
}

export const recordable = (diagnostics: readonly Diagnostic[]): RecordedDiagnostic[] =>
  diagnostics.map(({ summary, detail, range }) => ({
    summary,
    detail,
    file: range?.file.name,
    line: range && positionOf(range.file, range.start).line,
  }));
