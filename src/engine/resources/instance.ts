import type { ChartName } from "../../../machines/charts.js";
import type { InstanceAddress, ProviderAddress } from "../../config/address.js";
import { formatInstance, formatResourceName } from "../../config/address-text.js";
import type { Resource } from "../../config/module.js";
import type { Scope } from "../../eval/scope.js";
import { namedId, type ResourceDeclaration } from "../../graph/declaration.js";
import { rangeOfPath } from "../../providers/body-references.js";
import type { PlanReply, PlanRequest, Provider, ProviderReply } from "../../providers/provider.js";
import type { ResourceSchema } from "../../providers/schema.js";
import { misplacedEphemeralPaths } from "../../providers/schema-paths.js";
import { type Diagnostic, DiagnosticError, error, fail } from "../../syntax/diagnostic.js";
import { nullValue, unmarkDeep } from "../../values/construct.js";
import { formatPath } from "../../values/path.js";
import { atFullPrecision } from "../../values/precision.js";
import { deepMarks, EPHEMERAL, type Value } from "../../values/value.js";
import type { ConnectionRequest, ProviderConnection } from "../connections/connections.js";
import type { MockedProvider } from "../mocking/mocked-provider.js";
import { hasConditions } from "../modules/checks.js";
import type { Expansion, Repeat } from "../modules/expansion.js";
import type { ModuleInstance } from "../modules/module-instance.js";
import { expandIn } from "../modules/named-values.js";
import { located, metaOf } from "../walk/provider-task.js";
import type { TaskNode } from "../walk/runner.js";
import { instancesIn, type Share, WHOLE } from "../walk/shares.js";
import type { Walk } from "../walk/walk.js";

/** What it takes to talk to a provider about one object. It may have no block any more. */
export class ObjectAccess {
  constructor(
    readonly walk: Walk,
    readonly address: InstanceAddress,
    readonly providerAddress: ProviderAddress,
    readonly declaration?: ResourceDeclaration,
    /** Takes the place of the walk's own connection to the provider. */
    private readonly formerConnection?: ProviderConnection,
  ) {}

  get schema(): ResourceSchema {
    return this.walk.evaluator.schemaOf(this.providerAddress, this.address);
  }

  /** The value where there is no object. */
  get nothing(): Value {
    return nullValue(this.schema.block.type);
  }

  get connectionRequest(): ConnectionRequest {
    return { configuration: this.providerAddress, serves: this.address };
  }

  get connection(): ProviderConnection {
    return this.formerConnection ?? this.walk.connections.get(this.connectionRequest);
  }

  /** What answers in its provider's place, in a test that mocks or overrides it. */
  get mock(): MockedProvider | undefined {
    return this.walk.context.mocks?.providerFor(this.providerAddress, this.address);
  }

  /** The provider that reads, imports and opens. */
  get reader(): Provider {
    const { provider, readerFor } = this.connection;
    return readerFor?.(this.address) ?? provider;
  }

  /** Makes a call of the reader, unless the round remembers its answer. */
  ask<Reply>(kind: "read" | "import", argument: Value, call: (reader: Provider) => Promise<Reply>): Promise<Reply> {
    const { answers } = this.walk.context;
    // The settings of a connection that another reads for do not tell where its answers come from.
    if (!answers || this.connection.readerFor) return call(this.reader);
    const subject = `${kind} ${formatInstance(this.address)}`;
    return answers.ask({ subject, settings: this.connection.settings, argument }, () => call(this.reader));
  }

  /** A provider that defers for settings which no plan can know is asked as it was last configured. */
  async plan(request: PlanRequest): Promise<PlanReply> {
    const { provider, readerFor } = this.connection;
    const reply = await provider.plan(request);
    return reply.deferred && readerFor ? this.reader.plan(request) : reply;
  }

  /** The fields that every request to the provider about this object has. */
  get request(): { readonly type: string; readonly meta?: Value } {
    const { walk, declaration, address, providerAddress } = this;
    return { type: address.type, meta: declaration && metaOf(walk, declaration.module, providerAddress) };
  }

  /** A reply's diagnostics, fit to be shown. They may quote a secret that comes with them for the first time. */
  locate({ diagnostics, value }: ProviderReply & { readonly value?: Value }): Diagnostic[] {
    const { secrets } = this.walk.context;
    const { block } = this.schema;
    if (value && diagnostics?.length) secrets.note(value, block);
    return located(diagnostics, block, this.declaration?.resource).map((diagnostic) => secrets.conceal(diagnostic));
  }

  /** The reply, unless it has errors. */
  accept<Answer extends ProviderReply>(reply: Answer): Answer {
    if (reply.diagnostics?.length) this.walk.diagnostics.accept(this.locate(reply));
    return reply;
  }

  providerBug(what: string, problems: readonly string[]): Diagnostic {
    const list = problems.map((problem) => `  ${problem}`).join("\n");
    const detail = `For ${formatInstance(this.address)}:\n${list}\nThis is a bug in ${this.providerAddress.source}; please report it to its makers.`;
    return error(`Provider produced ${what}`, detail);
  }

  refuseBug(what: string, problems: readonly string[]): void {
    if (problems.length) throw new DiagnosticError([this.providerBug(what, problems)]);
  }

  taskNode<Chart extends ChartName>(chart: Chart, node: string): TaskNode<Chart> {
    const { address, declaration } = this;
    return {
      node,
      chart,
      address,
      range: declaration?.resource.range,
      cost: 1,
      provider: this.providerAddress,
      check: this.checkAddress,
    };
  }

  /** The check block that holds this data source, if one does. */
  get checkAddress(): string | undefined {
    const { module, resource } = this.declaration ?? {};
    return module && resource?.check !== undefined ? namedId("check", module, resource.check) : undefined;
  }

  /** With no block there are no `each.value` and, in a destroy, no module values either. */
  scope(self?: Value): Scope {
    const { walk, address } = this;
    const { key } = address;
    const by = typeof key === "number" ? "count" : typeof key === "string" ? "for_each" : undefined;
    return walk.evaluator.scope(walk.evaluator.root.find(address.module) ?? walk.evaluator.root, { by, key }, self);
  }
}

/** One instance that a block declares. */
export class Instance extends ObjectAccess {
  readonly key: string;
  readonly resource: Resource;

  constructor(
    walk: Walk,
    override readonly declaration: ResourceDeclaration,
    readonly module: ModuleInstance,
    readonly repeat: Repeat,
    /** Set if the instance is a placeholder: the block or call whose keys are unknown. */
    readonly unknownKeys?: Expansion,
  ) {
    super(walk, module.addressOf(declaration.resource, repeat.key), declaration.provider, declaration);
    this.resource = declaration.resource;
    this.key = formatInstance(this.address);
  }

  override scope(self?: Value): Scope {
    return this.walk.evaluator.scope(this.module, this.repeat, self);
  }

  /** Its arguments with their marks, once the provider has accepted them. */
  async configuration(provider: Provider = this.connection.provider): Promise<Value> {
    const { walk, resource } = this;
    const { block } = this.schema;
    const { id, selfReference } = this.declaration;
    if (selfReference && !walk.policy.isForAnyInput) {
      const detail = `${id} refers to itself, and its instances cannot wait for each other. Split it into two blocks.`;
      fail("Dependency cycle", detail, selfReference);
    }
    const value = atFullPrecision(await walk.evaluator.decode(resource.body, block, this.scope()));
    const [leak] =
      resource.mode !== "ephemeral" && resource.mode !== "list" && deepMarks(value) & EPHEMERAL
        ? misplacedEphemeralPaths(block, value)
        : [];
    if (leak) {
      const detail = `${formatPath(leak)} is stored in the state, so it cannot take an ephemeral value. Only write-only arguments can.`;
      fail("Ephemeral value would be stored", detail, rangeOfPath(resource.body, block, leak));
    }
    this.accept(await provider.validate(resource.mode, resource.type, unmarkDeep(value)));
    return value;
  }

  checkPreconditions(): Promise<void> {
    return this.walk.evaluator.checkConditions(
      this.declaration.id,
      this.key,
      this.resource.preconditions,
      this.scope(),
      "Precondition failed",
    );
  }

  checkPostconditions(self: Value): Promise<void> {
    return this.walk.evaluator.checkConditions(
      this.declaration.id,
      this.key,
      this.resource.postconditions,
      this.scope(self),
      "Postcondition failed",
    );
  }

  /** Lets expressions see the instance's new value: this one, or else the one that is stored now. */
  publish(value?: Value): void {
    if (value) this.walk.evaluator.values.set(this.key, value);
    const block = this.module.resources.get(formatResourceName(this.resource));
    if (block) block.value = undefined;
  }
}

/** Works out a block's instances in every instance of its module, or in a share of them. */
export async function expandBlock(walk: Walk, declaration: ResourceDeclaration, share = WHOLE): Promise<Instance[]> {
  const { id, resource, module } = declaration;
  const instances: Instance[] = [];
  if (share.isLast) walk.evaluator.checks.noteReached(id);
  for (const holder of instancesIn(share, walk.evaluator, module)) {
    const expansion = await expandIn(walk.evaluator, holder, resource);
    holder.resources.set(formatResourceName(resource), { expansion });
    const unknownKeys = holder.unknownKeys ?? (expansion.unknown && expansion);
    for (const repeat of expansion.repeats)
      instances.push(new Instance(walk, declaration, holder, repeat, unknownKeys));
  }
  if (hasConditions(declaration)) for (const { key } of instances) walk.evaluator.checks.expect(id, key);
  return instances;
}

export const blockNode = ({ resource }: ResourceDeclaration, node: string, share?: Share): TaskNode<"value"> => ({
  share,
  node,
  chart: "value",
  range: resource.range,
});

/** The refusal to destroy an object, if its block has `prevent_destroy`. */
export function protectionOf(
  declaration: ResourceDeclaration | undefined,
  address: InstanceAddress,
): Diagnostic | undefined {
  const guard = declaration && guardOf(declaration.resource);
  if (!guard) return undefined;
  const detail = `The plan would destroy ${formatInstance(address)}, which has ${guard}. Remove that setting, or leave the resource out with -target or -exclude.`;
  return error("Instance cannot be destroyed", detail, declaration.resource.range);
}

/** The setting by which a block says that none of its objects may be deleted. */
export function guardOf({ preventDestroy, destroy }: Resource): string | undefined {
  if (preventDestroy) return "prevent_destroy";
  return destroy ? undefined : "destroy = false";
}

export function refuseIfProtected({ declaration, address }: ObjectAccess): void {
  const refusal = protectionOf(declaration, address);
  if (refusal) throw new DiagnosticError([refusal]);
}
