import {
  BUILT_IN_PROVIDER,
  type InstanceAddress,
  type InstanceKey,
  type ProviderAddress,
  type ProviderSource,
} from "../../config/address.js";
import { blockOf, formatInstance } from "../../config/address-text.js";
import type { Condition, ModuleNode, Resource } from "../../config/module.js";
import { resolveProvider } from "../../config/provider-resolution.js";
import { builtInFunctions } from "../../eval/functions/library.js";
import { KeptWork } from "../../eval/kept-work.js";
import type { FunctionDefinition, Scope } from "../../eval/scope.js";
import type { FormerShape } from "../../graph/former-shape.js";
import type { RecordedReads } from "../../plan/rollback-terms.js";
import { decodeBody } from "../../providers/decode.js";
import type { Provider } from "../../providers/provider.js";
import type { BlockSchema, ResourceSchema } from "../../providers/schema.js";
import { DiagnosticError, fail } from "../../syntax/diagnostic.js";
import { didYouMean } from "../../syntax/suggest.js";
import type { Body, CallExpression } from "../../syntax/tree.js";
import { folderAsEntered } from "../../system/links.js";
import { boolValue, stringValue, unknownValue } from "../../values/construct.js";
import { withMarks } from "../../values/marks.js";
import { atPluginPrecision } from "../../values/precision.js";
import { EPHEMERAL, type Value } from "../../values/value.js";
import type { Host } from "../host.js";
import type { Mocks } from "../mocking/mocks.js";
import { CheckBook, judge, type Verdict } from "./checks.js";
import { DeclaredView } from "./declared-view.js";
import type { DiskReads } from "./disk-reads.js";
import { type Expansion, expandFromKeys, type Repeat } from "./expansion.js";
import { FunctionTable } from "./function-table.js";
import type { InstanceAllowance } from "./instance-allowance.js";
import { ModuleInstance } from "./module-instance.js";
import { ModuleScope, type Surroundings } from "./module-scope.js";
import { pastReader } from "./past-reads.js";
import type { RunSecrets, SecretSources } from "./run-secrets.js";
import type { WalkDiagnostics } from "./walk-diagnostics.js";

/** How a walk evaluates. `walk/policy.ts` builds one for each phase. */
export interface EvaluationPolicy {
  /** Variables, outputs and keys are taken as unknown, so that what is checked holds for every input. */
  readonly isForAnyInput: boolean;
  /** The value of `terraform.applying`. */
  readonly isApplying: boolean;
  /** Functions such as `uuid` give unknown values. */
  readonly isPure: boolean;
  /** The console's own functions are at hand. */
  readonly isConsole: boolean;
  /**
   * What a false precondition or postcondition does. With "ignored" the condition is still evaluated, and its own
   * mistakes are errors. With "skipped" it is not.
   */
  readonly conditions: "error" | "warning" | "ignored" | "skipped";
  /** Expressions see only the instances that exist or are planned, since the run leaves others out. */
  readonly hidesMissingInstances: boolean;
  /**
   * For a refresh: the keys that the state has for a managed block. Expressions see those instead of the declared ones,
   * and one that fails for lack of a declared instance is evaluated again with an unknown value in its place.
   */
  readonly storedKeys?: (block: InstanceAddress) => readonly InstanceKey[];
  /** For a walk that configures providers from stored objects: module calls and switches are as those show them. */
  readonly former?: FormerShape;
  /** Only a plan has one, since an apply has the instances of its plan. */
  readonly allowance?: InstanceAllowance;
  readonly refusesUnknownKeys: boolean;
  readonly warnsOfDeprecation: boolean;
  readonly planTime?: number;
  /** The value of an instance for which the walk itself has none. */
  readonly storedValue?: (address: InstanceAddress) => Value | undefined;
  /** Whether a call gives an unknown value instead of being made. An error would not do, since `try` would hide it. */
  readonly isUnknowable?: (call: CallExpression) => boolean;
  /** For a run that is over: a file that is not as its plans found it gives an unknown value. */
  readonly recordedReads?: readonly RecordedReads[];
}

/** What stays the same for all the evaluations of one command. */
export interface EvaluationInputs extends Host, SecretSources {
  readonly secrets: RunSecrets;
  readonly diskReads: DiskReads;
  /** Only a test has them. */
  readonly mocks?: Mocks;
  readonly providers: { unconfigured(source: ProviderSource): Promise<Provider> };
}

const TYPE_NOUNS = {
  managed: "resource type",
  data: "data source",
  ephemeral: "ephemeral resource type",
  action: "action type",
  list: "list resource type",
};

/** The values that one walk has found so far, and the way to evaluate expressions against them. */
export class Evaluator implements Surroundings {
  readonly root: ModuleInstance;
  readonly checks = new CheckBook();
  /** Planned objects and open ephemeral resources, by address. */
  readonly values = new Map<string, Value>();
  readonly constants: ReadonlyMap<string, Value>;
  readonly functions: FunctionTable;
  /** The blocks in which a refresh has hidden a declared instance, since it does not exist. */
  readonly incompleteBlocks = new Set<string>();
  readonly keptWork?: KeptWork;
  declaredView?: DeclaredView;
  readonly #builtIn: ReadonlyMap<string, FunctionDefinition>;
  readonly #instances = new Map<ModuleNode, ModuleInstance[]>();

  constructor(
    readonly inputs: EvaluationInputs,
    readonly policy: EvaluationPolicy,
    readonly diagnostics: WalkDiagnostics,
  ) {
    const { configuration, directory, environment, clock, providers, schemas } = inputs;
    // Whoever explains the past has to hear of each call.
    if (!policy.isUnknowable && !policy.recordedReads) this.keptWork = new KeptWork();
    this.root = new ModuleInstance(configuration.root);
    this.#instances.set(configuration.root, [this.root]);
    this.constants = new Map<string, Value>([
      ["path.root", stringValue(configuration.root.module.directory)],
      ["path.cwd", stringValue(folderAsEntered(inputs.originalDirectory, environment))],
      ["terraform.workspace", stringValue(inputs.workspace)],
      ["terraform.applying", withMarks(boolValue(policy.isApplying), EPHEMERAL)],
    ]);
    this.#builtIn = builtInFunctions({
      directory,
      directoryAsEntered: folderAsEntered(directory, environment),
      home: environment.HOME,
      now: () => clock.now(),
      planTime: policy.planTime,
      pure: policy.isPure,
      console: policy.isConsole,
    });
    this.functions = new FunctionTable(inputs.diskReads.watching(this.#builtIn), schemas, (source) =>
      providers.unconfigured(source),
    );
  }

  /** A module's instances, as far as the calls above it have been expanded. */
  instancesOf(node: ModuleNode): ModuleInstance[] {
    const instances = this.#instances.get(node) ?? [];
    this.#instances.set(node, instances);
    return instances;
  }

  scope(instance: ModuleInstance, repeat?: Repeat, self?: Value): Scope {
    return new ModuleScope(this, instance, repeat, self);
  }

  /** Repeats `work` until the provider functions that it calls have answered. */
  evaluate<Result>(work: () => Result): Promise<Result> {
    return this.functions.evaluate(() => this.withSecondTry(work));
  }

  /** Does `work` again with every declared instance in sight, if it fails while a refresh hides some. */
  withSecondTry<Result>(work: () => Result, hasFailed?: (result: Result) => boolean): Result {
    try {
      const result = work();
      if (!this.incompleteBlocks.size || !hasFailed?.(result)) return result;
    } catch (caught) {
      if (!this.incompleteBlocks.size || !(caught instanceof DiagnosticError)) throw caught;
    }
    this.declaredView = new DeclaredView(this);
    try {
      return work();
    } finally {
      this.declaredView = undefined;
    }
  }

  /** `scope` is asked for at each try, since making it may evaluate something. */
  judge(conditions: readonly Condition[], scope: () => Scope, summary: string, owner: string): Promise<Verdict> {
    const work = (): Verdict => judge(conditions, scope(), summary, owner);
    return this.functions.evaluate(() => this.withSecondTry(work, ({ status }) => status === "error"));
  }

  /** Evaluates a block for a provider or a provisioner, whose messages may then quote the secrets in it. */
  async decode(body: Body, block: BlockSchema, scope: Scope): Promise<Value> {
    const value = await this.evaluate(() => decodeBody(body, block, scope, this.policy.isForAnyInput));
    this.inputs.secrets.note(value, block);
    return value;
  }

  /** Checks the conditions of one object, notes the result under its declaration, and acts on it as the policy says. */
  async checkConditions(
    declaration: string,
    object: string,
    conditions: readonly Condition[],
    scope: Scope,
    summary: string,
  ): Promise<void> {
    const rule = this.policy.conditions;
    if (!conditions.length || rule === "skipped") return;
    const verdict = await this.judge(conditions, () => scope, summary, object);
    this.checks.note(declaration, object, verdict);
    if (rule === "warning") this.diagnostics.advise(verdict);
    else if (rule === "error" || verdict.status === "error") this.diagnostics.accept(verdict.diagnostics);
  }

  schemaOf({ source }: ProviderAddress, { mode, type }: Pick<Resource, "mode" | "type">): ResourceSchema {
    const catalogue = this.inputs.schemas.get(source)?.[mode];
    const noun = TYPE_NOUNS[mode];
    return (
      catalogue?.get(type) ??
      fail(
        `Unknown ${noun}`,
        `Provider ${source} has no ${noun} "${type}".${didYouMean(type, catalogue?.keys() ?? [])}`,
      )
    );
  }

  valueAt(address: InstanceAddress): Value | undefined {
    return this.values.get(formatInstance(address)) ?? this.policy.storedValue?.(address);
  }

  instanceValue(instance: ModuleInstance, resource: Resource, { key }: Repeat): Value {
    const value = this.valueAt(instance.addressOf(resource, key));
    const provider = resolveProvider(instance.node, resource.provider);
    if (value) return provider.source === BUILT_IN_PROVIDER ? value : atPluginPrecision(value);
    if (!resource.count || !this.policy.hidesMissingInstances) return unknownValue();
    return unknownValue(this.schemaOf(provider, resource).block.type);
  }

  /** Hiding missing instances leaves no gaps in a count: only those after the last one that exists go. */
  visible(instance: ModuleInstance, resource: Resource, expansion: Expansion): Expansion {
    const { by, repeats } = expansion;
    if (!by || !this.policy.hidesMissingInstances) return expansion;
    const exists = ({ key }: Repeat): boolean => this.valueAt(instance.addressOf(resource, key)) !== undefined;
    const block = instance.addressOf(resource, undefined);
    const stored = resource.mode === "managed" ? this.policy.storedKeys?.(block) : undefined;
    if (stored) {
      if (!repeats.every(exists)) this.incompleteBlocks.add(blockOf(block));
      return expandFromKeys(
        resource,
        stored.filter((key) => exists({ key })),
      );
    }
    return {
      by,
      repeats: by === "count" ? repeats.slice(0, repeats.findLastIndex(exists) + 1) : repeats.filter(exists),
    };
  }

  findFunction(instance: ModuleInstance, call: CallExpression): FunctionDefinition {
    if (this.policy.isUnknowable?.(call)) return { evaluateCall: () => unknownValue() };
    const { recordedReads } = this.policy;
    const reader = recordedReads && pastReader(call.name, this.#builtIn, recordedReads);
    return reader ?? this.functions.find(instance.node.module, call);
  }
}
