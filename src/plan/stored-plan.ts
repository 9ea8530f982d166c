import {
  type InstanceAddress,
  type InstanceKey,
  type ModuleStep,
  type ProviderAddress,
  type ResourceName,
  UNKNOWN_KEY,
} from "../config/address.js";
import type { State } from "../state/state.js";
import type { Path } from "../values/path.js";
import type { Invocation } from "./invocation.js";
import { type PackedAddresses, packAddresses, unpackAddresses } from "./packed-addresses.js";
import type { DeferredChange, FormerSource, OutputChange, Plan, ResourceChange } from "./plan.js";
import { present, type StoredValue, Table, type TypeRow, ValueReader, ValueWriter } from "./value-table.js";

type With<Base, Replaced> = Omit<Base, keyof Replaced> & Replaced;

/** Null where there is no key, and true where it is unknown. */
type StoredKey = string | number | null | true;
type ResourceRow = With<ResourceName, { module: [name: string, key: StoredKey][] }>;
type StoredAddress = [resource: number, key: StoredKey];

type StoredChange = With<
  ResourceChange,
  {
    address: StoredAddress;
    previousAddress?: StoredAddress;
    provider: number;
    before: StoredValue;
    /** Left out where it is the same as `before`. */
    after?: StoredValue;
    beforeIdentity?: StoredValue;
    afterIdentity?: StoredValue;
    importing?: { id?: string; identity?: StoredValue };
    private?: string;
  }
>;

/** An invocation's keys are known, so its addresses are plain JSON. */
type StoredInvocation = With<Invocation, { configuration: StoredValue }>;

/** Changes are copied member by member, since spreading is several times slower. This type catches a forgotten one. */
type EveryMember = Record<keyof ResourceChange, unknown>;

/** All of a plan but its prior state, as plain JSON. */
export type StoredPlan = With<
  Omit<Plan, "priorState">,
  {
    variables: [string, StoredValue][];
    changes: StoredChange[];
    drift: StoredChange[];
    invocations?: StoredInvocation[];
    deferredInvocations?: StoredInvocation[];
    unread?: PackedAddresses;
    formerSources?: With<FormerSource, { address: StoredAddress; value: StoredValue }>[];
    relevantAttributes: { address: StoredAddress; path: Path }[];
    outputs: With<OutputChange, { before: StoredValue; after: StoredValue }>[];
    deferred: With<DeferredChange, { change: StoredChange }>[];
    types: TypeRow[];
    resources: ResourceRow[];
    providers: ProviderAddress[];
  }
>;

const storeKey = (key: InstanceKey): StoredKey => (key === UNKNOWN_KEY ? true : (key ?? null));
const restoreKey = (key: StoredKey): InstanceKey => (key === true ? UNKNOWN_KEY : (key ?? undefined));

const optional = <From, To>(value: From | undefined, convert: (value: From) => To): To | undefined =>
  value === undefined ? undefined : convert(value);

export function storePlan({ priorState: _, ...plan }: Plan): StoredPlan {
  const writer = new ValueWriter();
  const resources = new Table<ResourceRow>();
  const providers = new Table<ProviderAddress>();
  const write = writer.write.bind(writer);
  const address = ({ module, mode, type, name, key }: InstanceAddress): StoredAddress => [
    resources.add({ module: module.map((step) => [step.name, storeKey(step.key)]), mode, type, name }),
    storeKey(key),
  ];
  const change = (from: ResourceChange): StoredChange => {
    const before = write(from.before);
    const after = from.after === from.before ? before : write(from.after);
    const isSame = after === before || (from.action === "no-op" && JSON.stringify(after) === JSON.stringify(before));
    return {
      address: address(from.address),
      action: from.action,
      reason: from.reason,
      deposed: from.deposed,
      deposeAs: from.deposeAs,
      replacePaths: from.replacePaths,
      configuredSecrets: from.configuredSecrets,
      container: from.container,
      outlivedBy: from.outlivedBy,
      configuredFrom: from.configuredFrom,
      generatedConfig: from.generatedConfig,
      previousAddress: optional(from.previousAddress, address),
      provider: providers.add(from.provider),
      before,
      after: isSame ? undefined : after,
      beforeIdentity: optional(from.beforeIdentity, write),
      afterIdentity: optional(from.afterIdentity, write),
      importing: optional(from.importing, ({ id, identity }) => ({ id, identity: optional(identity, write) })),
      private: optional(from.private, (bytes) => Buffer.from(bytes).toString("base64")),
    } satisfies EveryMember;
  };
  const invocation = (from: Invocation): StoredInvocation => ({ ...from, configuration: write(from.configuration) });
  return {
    ...plan,
    invocations: plan.invocations?.map(invocation),
    deferredInvocations: plan.deferredInvocations?.map(invocation),
    variables: [...plan.variables].map(([name, value]) => [name, write(value)]),
    changes: plan.changes.map(change),
    drift: plan.drift.map(change),
    unread: optional(plan.unread, packAddresses),
    relevantAttributes: plan.relevantAttributes.map((from) => ({ address: address(from.address), path: from.path })),
    outputs: plan.outputs.map((from) => ({ ...from, before: write(from.before), after: write(from.after) })),
    deferred: plan.deferred.map((from) => ({ ...from, change: change(from.change) })),
    formerSources: plan.formerSources?.map((from) => ({
      ...from,
      address: address(from.address),
      value: write(from.value),
    })),
    types: writer.types.rows,
    resources: resources.rows,
    providers: providers.rows,
  };
}

export function restorePlan({ types, resources, providers, ...plan }: StoredPlan, priorState: State): Plan {
  const reader = new ValueReader(types);
  const read = reader.read.bind(reader);
  const blocks = resources.map((row) => ({
    ...row,
    module: row.module.map(([name, key]): ModuleStep => ({ name, key: restoreKey(key) })),
  }));
  const address = ([resource, key]: StoredAddress): InstanceAddress => {
    const { module, mode, type, name } = present(blocks[resource]);
    return { module, mode, type, name, key: restoreKey(key) };
  };
  const change = (from: StoredChange): ResourceChange => {
    const before = read(from.before);
    return {
      address: address(from.address),
      action: from.action,
      reason: from.reason,
      deposed: from.deposed,
      deposeAs: from.deposeAs,
      replacePaths: from.replacePaths,
      configuredSecrets: from.configuredSecrets,
      container: from.container,
      outlivedBy: from.outlivedBy,
      configuredFrom: from.configuredFrom,
      generatedConfig: from.generatedConfig,
      previousAddress: optional(from.previousAddress, address),
      provider: present(providers[from.provider]),
      before,
      after: optional(from.after, read) ?? before,
      beforeIdentity: optional(from.beforeIdentity, read),
      afterIdentity: optional(from.afterIdentity, read),
      importing: optional(from.importing, ({ id, identity }) => ({ id, identity: optional(identity, read) })),
      private: optional(from.private, (text) => new Uint8Array(Buffer.from(text, "base64"))),
    } satisfies EveryMember;
  };
  const invocation = (from: StoredInvocation): Invocation => ({ ...from, configuration: read(from.configuration) });
  return {
    ...plan,
    priorState,
    invocations: plan.invocations?.map(invocation),
    deferredInvocations: plan.deferredInvocations?.map(invocation),
    formerSources: plan.formerSources?.map((from) => ({
      ...from,
      address: address(from.address),
      value: read(from.value),
    })),
    variables: new Map(plan.variables.map(([name, value]) => [name, read(value)])),
    changes: plan.changes.map(change),
    drift: plan.drift.map(change),
    unread: optional(plan.unread, unpackAddresses),
    relevantAttributes: plan.relevantAttributes.map((from) => ({ address: address(from.address), path: from.path })),
    outputs: plan.outputs.map((from) => ({ ...from, before: read(from.before), after: read(from.after) })),
    deferred: plan.deferred.map((from) => ({ ...from, change: change(from.change) })),
  };
}
