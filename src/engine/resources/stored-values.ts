import { withoutDroppedAttributes } from "../../providers/dropped-attributes.js";
import type { RemoteObject } from "../../providers/provider.js";
import type { BlockSchema, ResourceSchema } from "../../providers/schema.js";
import { sensitivePaths } from "../../providers/schema-paths.js";
import type { StoredObject } from "../../state/object.js";
import { nullValue, unmarkDeep } from "../../values/construct.js";
import { decodeFlat } from "../../values/flat.js";
import { decodeJson, encodeJson, encodeJsonExactly } from "../../values/json.js";
import { markPaths, nullMarked, pathsMarked } from "../../values/marks.js";
import { pack } from "../../values/packed.js";
import type { Path } from "../../values/path.js";
import { givesAway } from "../../values/secret-texts.js";
import type { Type } from "../../values/type.js";
import { isMapping, SENSITIVE, type Value } from "../../values/value.js";

/** The decoded value of each stored object, so that an object is decoded at most once, and not at all by the run that stored it. */
const decoded = new WeakMap<StoredObject, Value>();

/** A provider's value with the marks that it cannot know of, and those of its schema. */
export function withSensitivity(block: BlockSchema, value: Value, paths: readonly Path[]): Value {
  return markPaths(value, [...paths, ...sensitivePaths(block, value)], SENSITIVE);
}

/** Throws a ValueError if the object does not fit the type. */
export function storedValue(object: StoredObject, type: Type): Value {
  let value = decoded.get(object);
  if (!value) {
    const { flatAttributes } = object;
    // Terraform 1.16 gives each terraform_data a null `store`, which its type here has only where one is in use.
    const isData = object.address.type === "terraform_data";
    const attributes = isData ? withoutDroppedAttributes(object.attributes, type) : object.attributes;
    const plain = flatAttributes ? decodeFlat(flatAttributes, type) : decodeJson(attributes, type);
    value = markPaths(plain, object.sensitivePaths, SENSITIVE);
    decoded.set(object, value);
  }
  return value;
}

export type Placement = Pick<
  StoredObject,
  | "address"
  | "deposed"
  | "provider"
  | "tainted"
  | "dependencies"
  | "createBeforeDestroy"
  | "secretPaths"
  | "provisioned"
  | "adopted"
  | "madeUp"
>;

/** `remote.value` is wholly known, and carries its sensitive marks. */
export function toStored(placement: Placement, schema: ResourceSchema, remote: RemoteObject): StoredObject {
  const { address, deposed, provider, tainted, dependencies, createBeforeDestroy, secretPaths, provisioned } =
    placement;
  const { value, identity } = remote;
  const object: StoredObject = {
    address,
    deposed,
    provider,
    tainted,
    dependencies,
    createBeforeDestroy,
    provisioned,
    adopted: placement.adopted,
    madeUp: placement.madeUp,
    schemaVersion: schema.version,
    attributes: encodeJsonExactly(unmarkDeep(value), schema.block.type),
    sensitivePaths: pathsMarked(value, SENSITIVE),
    secretPaths,
    private: remote.private?.length ? Buffer.from(remote.private).toString("base64") : undefined,
    identity:
      schema.identity && identity && identity.kind !== "null"
        ? { version: schema.identity.version, json: encodeJson(identity, schema.identity.type) }
        : undefined,
  };
  decoded.set(object, value);
  return object;
}

/** A copy of a stored object with the same attributes, and some of its other fields changed. */
export function amended(object: StoredObject, terms: Partial<Placement>): StoredObject {
  const result = { ...object, ...terms };
  const value = decoded.get(object);
  if (value) decoded.set(result, value);
  return result;
}

export const privateOf = (object: StoredObject): Uint8Array | undefined =>
  object.private ? Buffer.from(object.private, "base64") : undefined;

/** The stored object as its provider knows it. It must be of the schema's version. */
export function toRemote(object: StoredObject, schema: ResourceSchema): RemoteObject {
  const identity = schema.identity && object.identity && decodeJson(object.identity.json, schema.identity.type);
  return { value: unmarkDeep(storedValue(object, schema.block.type)), private: privateOf(object), identity };
}

/**
 * An object's id, for progress lines, unless it is one of the object's secrets or was made from one. An imported object
 * has its configuration's secrets marked only in the value that is `planned` for it.
 */
export function idOf(value: Value, ...planned: readonly Value[]): string | undefined {
  const id = isMapping(value) && !value.marks ? value.entries.get("id") : undefined;
  return id?.kind === "string" && !givesAway(id.value, value, ...planned) ? id.value : undefined;
}

/** A change for the journal. It may never be carried out, so its secrets must not outlive the run. */
export const packChange = ({
  before,
  after,
}: {
  readonly before: Value;
  readonly after: Value;
}): Record<string, string> => ({
  before: pack(nullMarked(before, SENSITIVE)),
  after: pack(nullMarked(after, SENSITIVE)),
});

/** An invocation's arguments for the journal, as the values of a change that makes them. */
export const packInvocation = ({ configuration }: { readonly configuration: Value }): Record<string, string> =>
  packChange({ before: nullValue(configuration.type), after: configuration });
