import { sha256 } from "../../../journal/row.js";
import type { ResourceMode } from "../../config/address.js";
import { TERRAFORM_VERSION } from "../../config/version.js";
import { type Diagnostic, error, fail, hasErrors } from "../../syntax/diagnostic.js";
import { boolValue, nullValue, numberValue, unknownValue } from "../../values/construct.js";
import { boolType, dynamicType, numberType } from "../../values/type.js";
import { isWhollyKnown, type Value } from "../../values/value.js";
import { readStored } from "../in-process.js";
import { aboutFilter, filterIn } from "../list-block.js";
import {
  type ListReply,
  type ListRequest,
  type Provider,
  ProviderLost,
  type ProviderReply,
  type RemoteObject,
} from "../provider.js";
import type { ProviderSchema, ResourceSchema } from "../schema.js";
import { attributeOf } from "../shape.js";
import type { PluginConnection } from "./connection.js";
import { Listing } from "./listing.js";
import { type Method, methods } from "./messages.js";
import { CallRefused, UNIMPLEMENTED } from "./transport.js";
import {
  deferralFromWire,
  diagnosticFromWire,
  identityFromWire,
  identityToWire,
  leaseFromWire,
  objectFromWire,
  objectToWire,
  pathFromWire,
  rawToWire,
  valueFromWire,
  valueToWire,
  type WireDiagnostic,
  type WireValue,
} from "./wire-values.js";

type Call<Name extends keyof Provider> = Extract<Provider[Name], (...values: never[]) => unknown>;
type Input<Name extends keyof Provider, Position extends number = 0> = Parameters<Call<Name>>[Position];
type Output<Name extends keyof Provider> = ReturnType<Call<Name>>;

const VALIDATIONS = {
  managed: methods.validateManaged,
  data: methods.validateData,
  ephemeral: methods.validateEphemeral,
  action: methods.validateAction,
};

const didNothing = (failure: Error): boolean =>
  failure instanceof CallRefused && (failure.status === UNIMPLEMENTED || !failure.sent);

/** Translates between cairn's values and the messages of protocols 5 and 6. */
export class PluginClient implements Provider {
  readonly process: Provider["process"];
  private capabilities = { deferral: false, writeOnly: true, plannedPrivate: true, computedBlocks: true };
  private settingsDigest = "";
  private stops = 0;

  constructor(
    private readonly connection: PluginConnection,
    private readonly schema: ProviderSchema,
    /** Digests of the configurations that any process of this plugin has validated with no diagnostic. */
    private readonly validated: Set<string>,
  ) {
    this.process = connection.identity;
  }

  validateSettings(settings: Value): Output<"validateSettings"> {
    const { type } = this.schema.provider;
    return this.ask(methods.validateSettings, { settings: valueToWire(settings, type) }, (reply) => {
      const prepared = valueFromWire(reply.prepared, type);
      return prepared.kind === "null" ? {} : { prepared };
    });
  }

  configure(settings: Value, allowDeferral: boolean): Promise<ProviderReply> {
    this.capabilities = { ...this.capabilities, deferral: allowDeferral };
    const request = {
      terraformVersion: TERRAFORM_VERSION,
      settings: valueToWire(settings, this.schema.provider.type),
      capabilities: this.capabilities,
    };
    this.settingsDigest = sha256(request.settings.msgpack);
    return this.ask(methods.configure, request, () => ({}));
  }

  /** Validation changes nothing, so what has passed under the same settings is not sent again. */
  async validate(mode: ResourceMode, type: string, value: Value): Promise<ProviderReply> {
    if (mode === "list") {
      const filter = filterIn(this.schemaOf(mode, type).block, value);
      const reply = await this.validateList(
        type,
        filter,
        attributeOf(value, "include_resource"),
        attributeOf(value, "limit"),
      );
      return { diagnostics: aboutFilter(reply.diagnostics) };
    }
    const configuration = valueToWire(value, this.schemaOf(mode, type).block.type);
    const digest = `${this.settingsDigest} ${mode} ${type} ${sha256(configuration.msgpack)}`;
    if (this.validated.has(digest)) return {};
    const request = { type, configuration, capabilities: this.capabilities };
    const reply = await this.ask(VALIDATIONS[mode], request, () => ({}));
    if (!reply.diagnostics?.length) this.validated.add(digest);
    return reply;
  }

  upgrade(type: string, stored: Input<"upgrade", 1>): Output<"upgrade"> {
    const { block } = this.schemaOf("managed", type);
    return this.ask(methods.upgrade, { type, version: stored.version, stored: rawToWire(stored) }, (reply) => ({
      value: valueFromWire(reply.value, block.type),
    }));
  }

  upgradeIdentity(type: string, stored: Input<"upgradeIdentity", 1>): Output<"upgradeIdentity"> {
    const schema = this.schemaOf("managed", type);
    // Unlike an object, an identity of the current version is not to be sent: the plugin framework refuses it.
    if (schema.identity?.version === stored.version) return Promise.resolve(readStored(stored, schema.identity.type));
    return this.ask(methods.upgradeIdentity, { type, version: stored.version, stored: rawToWire(stored) }, (reply) => ({
      value: identityFromWire(reply.identity, schema) ?? nullValue(schema.identity?.type),
    }));
  }

  read({ type, meta, current }: Input<"read">): Output<"read"> {
    const schema = this.schemaOf("managed", type);
    const request = { type, ...objectToWire(current, schema), meta: this.meta(meta), capabilities: this.capabilities };
    return this.ask(methods.read, request, (reply) => ({
      deferred: deferralFromWire(reply.deferred),
      ...objectFromWire(reply, schema),
    })).then((reply) => (reply.deferred ? reply : this.withStorableIdentity(reply)));
  }

  plan({ type, meta, prior, proposed, configuration, plannedPrivate }: Input<"plan">): Output<"plan"> {
    const schema = this.schemaOf("managed", type);
    const request = {
      type,
      ...objectToWire(prior, schema),
      plannedPrivate,
      proposed: valueToWire(proposed, schema.block.type),
      configuration: valueToWire(configuration, schema.block.type),
      meta: this.meta(meta),
      capabilities: this.capabilities,
    };
    return this.ask(methods.plan, request, (reply) => ({
      requiresReplace: reply.requiresReplace?.map(pathFromWire),
      legacyTypeSystem: reply.legacyTypeSystem,
      deferred: deferralFromWire(reply.deferred),
      ...objectFromWire(reply, schema),
    }));
  }

  apply({ type, meta, prior, planned, configuration }: Input<"apply">): Output<"apply"> {
    const schema = this.schemaOf("managed", type);
    const request = {
      type,
      ...objectToWire(planned, schema),
      prior: valueToWire(prior, schema.block.type),
      configuration: valueToWire(configuration, schema.block.type),
      meta: this.meta(meta),
    };
    return this.ask(methods.apply, request, (reply) => ({
      legacyTypeSystem: reply.legacyTypeSystem,
      ...objectFromWire(reply, schema),
    })).then((reply) => this.withStorableIdentity(reply));
  }

  import(type: string, by: Input<"import", 1>): Output<"import"> {
    const key = "id" in by ? by : { identity: identityToWire(by.identity, this.schemaOf("managed", type)) };
    return this.ask(methods.import, { type, ...key, capabilities: this.capabilities }, (reply) => ({
      objects: (reply.objects ?? []).map(({ type = "", ...object }) => ({
        type,
        ...objectFromWire(object, this.schemaOf("managed", type)),
      })),
      deferred: deferralFromWire(reply.deferred),
    }));
  }

  async list({ type, configuration: given, limit, includesObjects = false }: ListRequest): Promise<ListReply> {
    const stopsBefore = this.stops;
    const configuration = this.filterToWire(type, given);
    const verdict = await this.validateList(type, given, boolValue(includesObjects), numberValue(limit));
    const listing = new Listing(this.schemaOf("managed", type), limit, verdict.diagnostics);
    if (!listing.wantsMore()) return listing.reply();
    const { names, request } = methods.list;
    try {
      await this.connection.stream(names, request.encode({ type, configuration, includesObjects, limit }), (event) => {
        listing.add(event);
        return listing.wantsMore();
      });
    } catch (caught) {
      if (caught instanceof ProviderLost || !(caught instanceof Error)) throw caught;
      return listing.reply(this.describeFailure(names[this.connection.protocol], caught));
    }
    // A plugin that is asked to stop ends its lists early, with the status of success.
    if (this.stops === stopsBefore) return listing.reply();
    return listing.reply(error("A list was cut short", `${this.connection.source} was stopped while it listed.`));
  }

  generate(type: string, object: Value): Promise<ProviderReply & { readonly value: Value }> {
    const { block } = this.schemaOf("managed", type);
    return this.ask(methods.generate, { type, value: valueToWire(object, block.type) }, (reply) => ({
      value: valueFromWire(reply.value, block.type),
    }));
  }

  move({ source, sourceIdentity, ...rest }: Input<"move">): Output<"move"> {
    const schema = this.schemaOf("managed", rest.type);
    const request = {
      ...rest,
      source: rawToWire(source),
      sourceVersion: source.version,
      sourceIdentity: sourceIdentity && rawToWire(sourceIdentity),
      sourceIdentityVersion: sourceIdentity?.version,
    };
    return this.ask(methods.move, request, (reply) => objectFromWire(reply, schema)).then((reply) =>
      this.withStorableIdentity(reply),
    );
  }

  readData({ type, meta, configuration }: Input<"readData">): Output<"readData"> {
    const { block } = this.schemaOf("data", type);
    const request = {
      type,
      configuration: valueToWire(configuration, block.type),
      meta: this.meta(meta),
      capabilities: this.capabilities,
    };
    return this.ask(methods.readData, request, (reply) => ({
      value: valueFromWire(reply.value, block.type),
      deferred: deferralFromWire(reply.deferred),
    }));
  }

  open(type: string, configuration: Value): Output<"open"> {
    const { block } = this.schemaOf("ephemeral", type);
    const request = { type, configuration: valueToWire(configuration, block.type), capabilities: this.capabilities };
    return this.ask(methods.open, request, (reply) => ({
      ...leaseFromWire(reply),
      value: valueFromWire(reply.value, block.type),
      deferred: deferralFromWire(reply.deferred),
    }));
  }

  renew(type: string, lease: Input<"renew", 1>): Output<"renew"> {
    return this.ask(methods.renew, { type, private: lease.private }, leaseFromWire);
  }

  close(type: string, lease: Input<"close", 1>): Promise<ProviderReply> {
    return this.ask(methods.close, { type, private: lease.private }, () => ({}));
  }

  planAction(type: string, configuration: Value): Output<"planAction"> {
    return this.ask(methods.planAction, this.actionRequest(type, configuration), (reply) => ({
      deferred: deferralFromWire(reply.deferred),
    }));
  }

  /** Only the stream's last event tells how the action has ended. Without it this throws `ProviderLost`. */
  async invoke(type: string, configuration: Value, onProgress: Input<"invoke", 2>): Output<"invoke"> {
    const { names, request, response } = methods.invoke;
    const { source, protocol } = this.connection;
    const encoded = request.encode(this.actionRequest(type, configuration));
    let reply: ProviderReply | undefined;
    try {
      await this.connection.stream(names, encoded, (event) => {
        const { progress, completed } = response.decode(event);
        if (progress) onProgress(progress.text ?? "");
        if (completed) reply = { diagnostics: completed.diagnostics?.map(diagnosticFromWire) };
        return reply === undefined;
      });
    } catch (caught) {
      if (reply) return reply;
      if (caught instanceof ProviderLost || !(caught instanceof Error)) throw caught;
      throw new ProviderLost([this.describeFailure(names[protocol], caught)], !didNothing(caught));
    }
    if (reply) return reply;
    throw new ProviderLost([error("An action was cut short", `${source} did not say how ${type} has ended.`)], true);
  }

  async callFunction(name: string, values: readonly Value[]): Output<"callFunction"> {
    const signature = this.schema.functions.get(name);
    if (!signature) return { error: `${this.connection.source} has no function named "${name}"` };
    const given = values.map((value, index) => ({ value, ...(signature.parameters[index] ?? signature.variadic) }));
    // Unlike cairn's own functions, a provider's is not called with a value that is unknown only in part, either.
    if (given.some(({ value, allowUnknown }) => !allowUnknown && !isWhollyKnown(value))) {
      return { value: unknownValue(signature.returns) };
    }
    const request = { name, values: given.map(({ value, type = dynamicType }) => valueToWire(value, type)) };
    const { value, failure, diagnostics } = await this.ask(methods.callFunction, request, (reply) => ({
      value: valueFromWire(reply.value, signature.returns),
      failure: reply.error,
    }));
    if (failure) return { error: failure.text ?? "", argument: failure.argument };
    return diagnostics?.[0] ? { error: diagnostics[0].detail ?? diagnostics[0].summary } : { value };
  }

  async stop(): Promise<void> {
    this.stops++;
    // If this fails, the calls under way fail too and say why.
    await this.connection.call({ 5: "Stop", 6: "StopProvider" }).catch(() => {});
  }

  shutDown(): Promise<void> {
    return this.connection.close();
  }

  private actionRequest(type: string, configuration: Value) {
    const { block } = this.schemaOf("action", type);
    return { type, configuration: valueToWire(configuration, block.type), capabilities: this.capabilities };
  }

  private filterToWire(type: string, filter: Value): WireValue {
    const list = this.schema.lists?.get(type);
    if (!list) return fail("Unknown list resource type", `${this.connection.source} cannot list "${type}".`);
    return valueToWire(filter, list.block.type);
  }

  private validateList(type: string, filter: Value, includesObjects: Value, limit: Value): Promise<ProviderReply> {
    const request = {
      type,
      configuration: this.filterToWire(type, filter),
      includeObjects: valueToWire(includesObjects, boolType),
      limit: valueToWire(limit, numberType),
    };
    return this.ask(methods.validateList, request, () => ({}));
  }

  private schemaOf(mode: ResourceMode, type: string): ResourceSchema {
    const schema = this.schema[mode].get(type);
    return schema ?? fail("Unknown resource type", `${this.connection.source} has no ${mode} resource type "${type}".`);
  }

  /**
   * Drops an identity that has unknown parts, with an error. The object that came with it is kept, so it is not lost.
   */
  private withStorableIdentity<ObjectReply extends RemoteObject & ProviderReply>(reply: ObjectReply): ObjectReply {
    if (!reply.identity || isWhollyKnown(reply.identity)) return reply;
    const detail = `${this.connection.source} left part of an object's identity unknown. This is a fault in the provider.`;
    const fault = hasErrors(reply.diagnostics ?? []) ? [] : [error("Provider produced an invalid identity", detail)];
    return { ...reply, identity: undefined, diagnostics: [...(reply.diagnostics ?? []), ...fault] };
  }

  private meta(value?: Value): WireValue | undefined {
    const type = this.schema.providerMeta?.type;
    return type && valueToWire(value ?? nullValue(type), type);
  }

  /**
   * Makes one call. A failure becomes an empty reply with a diagnostic, except for an apply that may have changed
   * something: that throws `ProviderLost`, which leaves the object in doubt.
   */
  private async ask<Request, Response extends object, Result>(
    method: Method<Request, Response>,
    request: Request,
    interpret: (reply: Response) => Result,
  ): Promise<Result & ProviderReply> {
    const encoded = method.request.encode(request);
    let diagnostics: Diagnostic[] | undefined;
    try {
      const reply: Response & { diagnostics?: readonly WireDiagnostic[] } = method.response.decode(
        await this.connection.call(method.names, encoded),
      );
      diagnostics = reply.diagnostics?.map(diagnosticFromWire);
      return { diagnostics, ...interpret(reply) };
    } catch (caught) {
      if (caught instanceof ProviderLost || !(caught instanceof Error)) throw caught;
      diagnostics = [...(diagnostics ?? []), this.describeFailure(method.names[this.connection.protocol], caught)];
      if (method.names === methods.apply.names && !didNothing(caught)) throw new ProviderLost(diagnostics, true);
      return { ...interpret(method.response.decode(new Uint8Array())), diagnostics };
    }
  }

  private describeFailure(name: string, failure: Error): Diagnostic {
    const { source } = this.connection;
    if (!(failure instanceof CallRefused)) {
      const detail = `The reply of ${source} to ${name} cannot be read: ${failure.message}. This is a fault in the provider.`;
      return error("Unreadable provider reply", detail);
    }
    return failure.status === UNIMPLEMENTED
      ? error("Unsupported provider call", `${source} does not implement ${name}. A newer version of it may.`)
      : error("A provider call failed", `The call ${name} to ${source} failed: ${failure.message}.`);
  }
}
