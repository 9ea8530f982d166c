import { bytes, flag, integer, type Message, message, text } from "./protobuf.js";

export type Protocol = 5 | 6;

export type MethodNames = Readonly<Record<Protocol, string>>;

export interface Method<Request, Response> {
  readonly names: MethodNames;
  readonly request: Message<Request>;
  readonly response: Message<Response>;
}

const method = <Request, Response>(
  name: string | MethodNames,
  request: Message<Request>,
  response: Message<Response>,
): Method<Request, Response> => ({ names: typeof name === "string" ? { 5: name, 6: name } : name, request, response });

export const dynamicValue = message({ msgpack: [1, bytes], json: [2, text] });
export const identityData = message({ data: [1, dynamicValue] });
export const attributePath = message({
  steps: [1, message({ attribute: [1, text], key: [2, text], index: [3, integer] }), "repeated"],
});
export const diagnostic = message({
  severity: [1, integer],
  summary: [2, text],
  detail: [3, text],
  path: [4, attributePath],
});
export const rawState = message({
  json: [1, text],
  flat: [2, message({ key: [1, text], value: [2, text] }), "repeated"],
});
export const deferred = message({ reason: [1, integer] });
export const timestamp = message({ seconds: [1, integer], nanoseconds: [2, integer] });

export const printed = message({ channel: [1, integer], data: [2, bytes] });

const capabilities = message({
  deferral: [1, flag],
  writeOnly: [2, flag],
  plannedPrivate: [3, flag],
  computedBlocks: [4, flag],
});
const diagnosticsAt = (number: number) => ({ diagnostics: [number, diagnostic, "repeated"] }) as const;
const verdict = message(diagnosticsAt(1));
const typedConfiguration = message({ type: [1, text], configuration: [2, dynamicValue] });
const typedConfigurationWithCapabilities = message({
  type: [1, text],
  configuration: [2, dynamicValue],
  capabilities: [3, capabilities],
});
const storedObject = message({ type: [1, text], version: [2, integer], stored: [3, rawState] });
const lease = message({ type: [1, text], private: [2, bytes] });

/** The calls that cairn makes of a running provider. The two protocols differ in little but names. */
export const methods = {
  validateSettings: method(
    { 5: "PrepareProviderConfig", 6: "ValidateProviderConfig" },
    message({ settings: [1, dynamicValue] }),
    message({ prepared: [1, dynamicValue], ...diagnosticsAt(2) }),
  ),
  configure: method(
    { 5: "Configure", 6: "ConfigureProvider" },
    message({ terraformVersion: [1, text], settings: [2, dynamicValue], capabilities: [3, capabilities] }),
    verdict,
  ),
  validateManaged: method(
    { 5: "ValidateResourceTypeConfig", 6: "ValidateResourceConfig" },
    typedConfigurationWithCapabilities,
    verdict,
  ),
  validateData: method({ 5: "ValidateDataSourceConfig", 6: "ValidateDataResourceConfig" }, typedConfiguration, verdict),
  validateEphemeral: method("ValidateEphemeralResourceConfig", typedConfiguration, verdict),
  upgrade: method("UpgradeResourceState", storedObject, message({ value: [1, dynamicValue], ...diagnosticsAt(2) })),
  upgradeIdentity: method(
    "UpgradeResourceIdentity",
    storedObject,
    message({ identity: [1, identityData], ...diagnosticsAt(2) }),
  ),
  read: method(
    "ReadResource",
    message({
      type: [1, text],
      value: [2, dynamicValue],
      private: [3, bytes],
      meta: [4, dynamicValue],
      capabilities: [5, capabilities],
      identity: [6, identityData],
    }),
    message({
      value: [1, dynamicValue],
      ...diagnosticsAt(2),
      private: [3, bytes],
      deferred: [4, deferred],
      identity: [5, identityData],
    }),
  ),
  plan: method(
    "PlanResourceChange",
    message({
      type: [1, text],
      value: [2, dynamicValue],
      proposed: [3, dynamicValue],
      configuration: [4, dynamicValue],
      private: [5, bytes],
      meta: [6, dynamicValue],
      capabilities: [7, capabilities],
      identity: [8, identityData],
      plannedPrivate: [9, bytes],
    }),
    message({
      value: [1, dynamicValue],
      requiresReplace: [2, attributePath, "repeated"],
      private: [3, bytes],
      ...diagnosticsAt(4),
      legacyTypeSystem: [5, flag],
      deferred: [6, deferred],
      identity: [7, identityData],
    }),
  ),
  apply: method(
    "ApplyResourceChange",
    message({
      type: [1, text],
      prior: [2, dynamicValue],
      value: [3, dynamicValue],
      configuration: [4, dynamicValue],
      private: [5, bytes],
      meta: [6, dynamicValue],
      identity: [7, identityData],
    }),
    message({
      value: [1, dynamicValue],
      private: [2, bytes],
      ...diagnosticsAt(3),
      legacyTypeSystem: [4, flag],
      identity: [5, identityData],
    }),
  ),
  import: method(
    "ImportResourceState",
    message({ type: [1, text], id: [2, text], capabilities: [3, capabilities], identity: [4, identityData] }),
    message({
      objects: [
        1,
        message({ type: [1, text], value: [2, dynamicValue], private: [3, bytes], identity: [4, identityData] }),
        "repeated",
      ],
      ...diagnosticsAt(2),
      deferred: [3, deferred],
    }),
  ),
  validateList: method(
    "ValidateListResourceConfig",
    message({
      type: [1, text],
      configuration: [2, dynamicValue],
      includeObjects: [3, dynamicValue],
      limit: [4, dynamicValue],
    }),
    verdict,
  ),
  /** Answered by a stream of these responses. */
  list: method(
    "ListResource",
    message({ type: [1, text], configuration: [2, dynamicValue], includesObjects: [3, flag], limit: [4, integer] }),
    message({ identity: [1, identityData], displayName: [2, text], value: [3, dynamicValue], ...diagnosticsAt(4) }),
  ),
  generate: method(
    "GenerateResourceConfig",
    message({ type: [1, text], value: [2, dynamicValue] }),
    message({ value: [1, dynamicValue], ...diagnosticsAt(2) }),
  ),
  move: method(
    "MoveResourceState",
    message({
      sourceProvider: [1, text],
      sourceType: [2, text],
      sourceVersion: [3, integer],
      source: [4, rawState],
      type: [5, text],
      sourcePrivate: [6, bytes],
      sourceIdentity: [7, rawState],
      sourceIdentityVersion: [8, integer],
    }),
    message({ value: [1, dynamicValue], ...diagnosticsAt(2), private: [3, bytes], identity: [4, identityData] }),
  ),
  readData: method(
    "ReadDataSource",
    message({
      type: [1, text],
      configuration: [2, dynamicValue],
      meta: [3, dynamicValue],
      capabilities: [4, capabilities],
    }),
    message({ value: [1, dynamicValue], ...diagnosticsAt(2), deferred: [3, deferred] }),
  ),
  open: method(
    "OpenEphemeralResource",
    typedConfigurationWithCapabilities,
    message({
      ...diagnosticsAt(1),
      renewAt: [2, timestamp],
      value: [3, dynamicValue],
      private: [4, bytes],
      deferred: [5, deferred],
    }),
  ),
  renew: method(
    "RenewEphemeralResource",
    lease,
    message({ ...diagnosticsAt(1), renewAt: [2, timestamp], private: [3, bytes] }),
  ),
  close: method("CloseEphemeralResource", lease, verdict),
  validateAction: method("ValidateActionConfig", typedConfiguration, verdict),
  planAction: method(
    "PlanAction",
    typedConfigurationWithCapabilities,
    message({ ...diagnosticsAt(1), deferred: [2, deferred] }),
  ),
  /** Answered by a stream of these responses, of which the last is `completed`. */
  invoke: method(
    "InvokeAction",
    typedConfigurationWithCapabilities,
    message({ progress: [1, message({ text: [1, text] })], completed: [2, verdict] }),
  ),
  callFunction: method(
    "CallFunction",
    message({ name: [1, text], values: [2, dynamicValue, "repeated"] }),
    message({ value: [1, dynamicValue], error: [2, message({ text: [1, text], argument: [2, integer] })] }),
  ),
};
