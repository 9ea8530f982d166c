import type { Diagnostic } from "../../syntax/diagnostic.js";
import { nullValue } from "../../values/construct.js";
import { decodeJson } from "../../values/json.js";
import { decodeMessagePack, encodeMessagePack } from "../../values/msgpack.js";
import type { Path } from "../../values/path.js";
import type { Type } from "../../values/type.js";
import type { Value } from "../../values/value.js";
import type { EphemeralLease, ProviderDeferral, RawObject, RemoteObject } from "../provider.js";
import type { ResourceSchema } from "../schema.js";
import type {
  attributePath,
  deferred,
  diagnostic,
  dynamicValue,
  identityData,
  rawState,
  timestamp,
} from "./messages.js";
import type { ContentOf } from "./protobuf.js";

export type WireValue = ContentOf<typeof dynamicValue>;
export type WireDiagnostic = ContentOf<typeof diagnostic>;
type WireIdentity = ContentOf<typeof identityData>;

interface WireObject {
  readonly value?: WireValue;
  readonly private?: Uint8Array;
  readonly identity?: WireIdentity;
}

const WARNING = 2;

export const valueToWire = (value: Value, type: Type): { readonly msgpack: Uint8Array } => ({
  msgpack: encodeMessagePack(value, type),
});

export function valueFromWire(wire: WireValue | undefined, type: Type): Value {
  if (wire?.msgpack?.length) return decodeMessagePack(wire.msgpack, type);
  return wire?.json ? decodeJson(wire.json, type) : nullValue(type);
}

export function identityToWire(identity: Value | undefined, schema: ResourceSchema): WireIdentity | undefined {
  if (!identity || identity.kind === "null" || !schema.identity) return undefined;
  return { data: valueToWire(identity, schema.identity.type) };
}

export function identityFromWire(wire: WireIdentity | undefined, schema: ResourceSchema): Value | undefined {
  const identity = wire && schema.identity && valueFromWire(wire.data, schema.identity.type);
  return identity?.kind === "null" ? undefined : identity;
}

/** Copies a provider's private data, because a view would keep the whole buffer of the reply alive. */
const privateFromWire = (data?: Uint8Array): Uint8Array | undefined =>
  data?.length ? new Uint8Array(data) : undefined;

export const objectToWire = (object: RemoteObject, schema: ResourceSchema): WireObject => ({
  value: valueToWire(object.value, schema.block.type),
  private: object.private?.length ? object.private : undefined,
  identity: identityToWire(object.identity, schema),
});

export const objectFromWire = (wire: WireObject, schema: ResourceSchema): RemoteObject => ({
  value: valueFromWire(wire.value, schema.block.type),
  private: privateFromWire(wire.private),
  identity: identityFromWire(wire.identity, schema),
});

export const rawToWire = ({ json, flat }: RawObject): ContentOf<typeof rawState> => ({
  json,
  flat: flat && Object.entries(flat).map(([key, value]) => ({ key, value })),
});

/** A step into a set has no selector, and ends the path. */
export function pathFromWire({ steps = [] }: ContentOf<typeof attributePath>): Path {
  const path = [];
  for (const { attribute, key, index } of steps) {
    const position = key ?? index;
    if (attribute !== undefined) path.push({ attribute });
    else if (position !== undefined) path.push({ key: position });
    else break;
  }
  return path;
}

export const diagnosticFromWire = ({ severity, summary = "", detail, path }: WireDiagnostic): Diagnostic => ({
  severity: severity === WARNING ? "warning" : "error",
  summary,
  detail: detail || undefined,
  path: path?.steps && pathFromWire(path),
});

export function deferralFromWire(wire?: ContentOf<typeof deferred>): ProviderDeferral | undefined {
  if (!wire) return undefined;
  if (wire.reason === 1) return "resource_config_unknown";
  // A reason that cairn does not know is still a deferral.
  return wire.reason === 2 ? "provider_config_unknown" : "absent_prereq";
}

export function leaseFromWire(wire: { private?: Uint8Array; renewAt?: ContentOf<typeof timestamp> }): EphemeralLease {
  const { seconds = 0, nanoseconds = 0 } = wire.renewAt ?? {};
  return {
    private: privateFromWire(wire.private),
    renewAt: seconds > 0 ? seconds * 1000 + Math.floor(nanoseconds / 1e6) : undefined,
  };
}
