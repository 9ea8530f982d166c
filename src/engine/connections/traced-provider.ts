import type { ProviderSource } from "../../config/address.js";
import type { Batching, Provider, ProviderFactory, ProviderReply } from "../../providers/provider.js";
import { hasErrors } from "../../syntax/diagnostic.js";
import type { SpanAttributes } from "../../tracing/messages.js";
import type { Trace } from "../../tracing/trace.js";

/** Makes a call in a span. It is named as in the plugin protocol, also for a provider in this process. */
type TracedCall = <Reply>(
  method: string,
  attributes: SpanAttributes,
  call: () => Promise<Reply>,
  isRefusal: (reply: Reply) => boolean,
) => Promise<Reply>;

const VALIDATIONS = {
  managed: "ValidateResourceConfig",
  data: "ValidateDataResourceConfig",
  ephemeral: "ValidateEphemeralResourceConfig",
  action: "ValidateActionConfig",
  list: "ValidateListResourceConfig",
} as const;

const hasRefused = ({ diagnostics = [] }: ProviderReply): boolean => hasErrors(diagnostics);

const neverRefuses = (): boolean => false;

function tracedBatching(batching: Batching, type: string, traced: TracedCall): Batching {
  return {
    size: batching.size,
    waitMilliseconds: batching.waitMilliseconds,
    apply: (requests) =>
      traced(
        "ApplyResourceChange",
        { "cairn.resource.type": type, "cairn.batch.size": requests.length },
        () => batching.apply(requests),
        (replies) => replies.some(hasRefused),
      ),
  };
}

function tracedProvider(
  provider: Provider,
  traced: TracedCall,
): Required<Omit<Provider, "process" | "list" | "generate">> & Provider {
  const about = <Reply extends ProviderReply>(method: string, type: string | undefined, call: () => Promise<Reply>) =>
    traced(method, { "cairn.resource.type": type }, call, hasRefused);
  const list = provider.list?.bind(provider);
  const generate = provider.generate?.bind(provider);
  return {
    process: provider.process,
    validateSettings: (settings) =>
      about("ValidateProviderConfig", undefined, () => provider.validateSettings(settings)),
    configure: (...given) => about("ConfigureProvider", undefined, () => provider.configure(...given)),
    validate: (mode, type, value) => about(VALIDATIONS[mode], type, () => provider.validate(mode, type, value)),
    upgrade: (type, stored) => about("UpgradeResourceState", type, () => provider.upgrade(type, stored)),
    upgradeIdentity: (type, stored) =>
      about("UpgradeResourceIdentity", type, () => provider.upgradeIdentity(type, stored)),
    read: (request) => about("ReadResource", request.type, () => provider.read(request)),
    plan: (request) => about("PlanResourceChange", request.type, () => provider.plan(request)),
    apply: (request) => about("ApplyResourceChange", request.type, () => provider.apply(request)),
    batching(type) {
      const batching = provider.batching?.(type);
      return batching && tracedBatching(batching, type, traced);
    },
    import: (type, key) => about("ImportResourceState", type, () => provider.import(type, key)),
    list: list && ((request) => about("ListResource", request.type, () => list(request))),
    generate: generate && ((...given) => about("GenerateResourceConfig", given[0], () => generate(...given))),
    move: (request) => about("MoveResourceState", request.type, () => provider.move(request)),
    readData: (request) => about("ReadDataSource", request.type, () => provider.readData(request)),
    open: (type, value) => about("OpenEphemeralResource", type, () => provider.open(type, value)),
    renew: (type, lease) => about("RenewEphemeralResource", type, () => provider.renew(type, lease)),
    close: (type, lease) => about("CloseEphemeralResource", type, () => provider.close(type, lease)),
    planAction: (...given) => about("PlanAction", given[0], () => provider.planAction(...given)),
    invoke: (...given) => about("InvokeAction", given[0], () => provider.invoke(...given)),
    callFunction: (name, values) =>
      traced(
        "CallFunction",
        { "cairn.function": name },
        () => provider.callFunction(name, values),
        (reply) => "error" in reply,
      ),
    stop: () => traced("StopProvider", {}, () => provider.stop(), neverRefuses),
    shutDown: () => provider.shutDown(),
  };
}

/** The same provider, with a span for each call. No argument and no part of a reply goes into a span. */
export function tracedFactory(factory: ProviderFactory, source: ProviderSource, trace: Trace): ProviderFactory {
  const traced: TracedCall = (name, attributes, call, isRefusal) =>
    trace.span({ name, attributes: { "cairn.provider": source, ...attributes }, isCall: true }, call, (reply) => ({
      errorType: isRefusal(reply) ? "refused" : undefined,
    }));
  const { version, cascadeRules, lookupRules, takesIdempotencyKeys } = factory;
  return {
    version,
    cascadeRules,
    lookupRules,
    takesIdempotencyKeys,
    schema: () => traced("GetProviderSchema", {}, () => factory.schema(), neverRefuses),
    start: async () => tracedProvider(await factory.start(), traced),
    release: factory.release?.bind(factory),
  };
}
