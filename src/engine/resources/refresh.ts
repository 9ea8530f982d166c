import type { InstanceAddress } from "../../config/address.js";
import { formatInstance } from "../../config/address-text.js";
import { follow, movesOf } from "../../graph/moves.js";
import { withoutDroppedAttributes } from "../../providers/dropped-attributes.js";
import type { ImportKey, ProviderDeferral, RawObject, RemoteObject } from "../../providers/provider.js";
import type { ResourceSchema } from "../../providers/schema.js";
import { writeOnlyPaths } from "../../providers/schema-paths.js";
import { normaliseLegacy } from "../../providers/validity.js";
import type { StoredObject } from "../../state/object.js";
import { fail } from "../../syntax/diagnostic.js";
import { stringValue, unmarkDeep } from "../../values/construct.js";
import { decodeJson, encodeJson } from "../../values/json.js";
import { parseJson, stringifyJson, withoutRawBytes } from "../../values/json-text.js";
import { formatPath, type Path } from "../../values/path.js";
import { isWhollyKnown, type Value } from "../../values/value.js";
import type { ObjectAccess } from "./instance.js";
import { privateOf, withSensitivity } from "./stored-values.js";

/** The value carries its sensitive marks. */
export type Reading = RemoteObject & { readonly deferred?: ProviderDeferral };

const rawOf = ({ schemaVersion: version, attributes, flatAttributes }: StoredObject): RawObject =>
  flatAttributes ? { version, flat: flatAttributes } : { version, json: withoutRawBytes(attributes) };

/** A provider may drop an attribute without a new version. Under an older version, its upgrade may need them all. */
function toUpgrade(stored: StoredObject, { version, block }: ResourceSchema): RawObject {
  const raw = rawOf(stored);
  return raw.json && raw.version === version ? { version, json: withoutDroppedAttributes(raw.json, block.type) } : raw;
}

/** An upgrade takes JSON, which cannot carry bytes that are not UTF-8. If it changed nothing else, they are put back. */
function withRawBytes(upgraded: Value, { attributes }: StoredObject, { block }: ResourceSchema): Value {
  const sent = withoutRawBytes(attributes);
  if (sent === attributes || !isWhollyKnown(upgraded)) return upgraded;
  const isUnchanged = encodeJson(upgraded, block.type) === stringifyJson(parseJson(sent));
  return isUnchanged ? decodeJson(attributes, block.type) : upgraded;
}

/** What a provider returns must be storable. */
export function storageProblems({ schema }: ObjectAccess, value: Value): string[] {
  const leaks = writeOnlyPaths(schema.block, value).map(
    (path) => `${formatPath(path)} is write-only, but came back with a value`,
  );
  return isWhollyKnown(value) ? leaks : [...leaks, "some of its values are still unknown"];
}

/** A stored object in the terms of today's schema. `movedFrom` is its old address, which may be of another type. */
export async function upgrade(
  access: ObjectAccess,
  stored: StoredObject,
  movedFrom?: InstanceAddress,
): Promise<Reading> {
  const { schema, address, connection, providerAddress } = access;
  const { provider } = connection;
  const marked = (value: Value): Value => {
    access.refuseBug(
      "an invalid object from its stored form",
      value.kind === "null" ? ["it is null"] : storageProblems(access, value),
    );
    return withSensitivity(schema.block, normaliseLegacy(schema.block, value), stored.sensitivePaths);
  };
  if (movedFrom && movedFrom.type !== address.type) {
    if (!access.walk.context.schemas.get(providerAddress.source)?.capabilities.moveResourceState) {
      fail(
        "Move across types is not supported",
        `${providerAddress.source} cannot turn ${formatInstance(movedFrom)} into a ${address.type}.`,
        movesOf(access.walk.context.configuration.root).find((move) => follow(move, movedFrom))?.range,
      );
    }
    const source = { source: rawOf(stored), sourcePrivate: privateOf(stored), sourceIdentity: stored.identity };
    const moved = access.accept(
      await provider.move({
        ...source,
        sourceProvider: stored.provider.source,
        sourceType: movedFrom.type,
        type: address.type,
      }),
    );
    return { value: marked(moved.value), private: moved.private, identity: moved.identity };
  }
  const isIdentityNewer = schema.identity && stored.identity && stored.identity.version > schema.identity.version;
  if (stored.schemaVersion > schema.version || isIdentityNewer) {
    fail(
      "Object was stored by a newer provider",
      `Upgrade ${providerAddress.source} to the version that last wrote ${formatInstance(address)}.`,
    );
  }
  const { value } = access.accept(await provider.upgrade(address.type, toUpgrade(stored, schema)));
  const identity =
    schema.identity &&
    stored.identity &&
    access.accept(await provider.upgradeIdentity(address.type, stored.identity)).value;
  return { value: marked(withRawBytes(value, stored, schema)), private: privateOf(stored), identity };
}

/** The object as it is now. Its value is null if it is gone. */
export async function refresh(access: ObjectAccess, known: RemoteObject, sensitive: readonly Path[]): Promise<Reading> {
  const current = { ...known, value: unmarkDeep(known.value) };
  const request = { current, ...access.request };
  const reply = access.accept(await access.ask("read", current.value, (reader) => reader.read(request)));
  if (reply.deferred) return { ...known, deferred: reply.deferred };
  if (reply.value.kind === "null") return { value: reply.value };
  access.refuseBug("an invalid object when reading it", storageProblems(access, reply.value));
  const { block } = access.schema;
  return {
    value: withSensitivity(block, normaliseLegacy(block, reply.value), sensitive),
    private: reply.private,
    identity: reply.identity,
  };
}

/** Imports by an id that a user gave, and that may therefore be a secret. */
export function importObject(access: ObjectAccess, key: ImportKey): Promise<Reading | undefined> {
  if ("id" in key) access.walk.context.secrets.noteImportId(key.id, access.schema.block);
  return importAndRead(access, key);
}

/** Imports and then reads, since an importer may only echo its input. Undefined where no such object exists. */
export async function importAndRead(access: ObjectAccess, key: ImportKey): Promise<Reading | undefined> {
  const { type } = access.address;
  const name = "id" in key ? stringValue(key.id) : key.identity;
  const reply = access.accept(await access.ask("import", name, (reader) => reader.import(type, key)));
  const matches = reply.objects.filter((object) => object.type === type && object.value.kind !== "null");
  const [found] = matches;
  if (reply.deferred) return { value: found?.value ?? access.nothing, deferred: reply.deferred };
  if (matches.length > 1) fail("Import found several objects", `Give an id that names just one ${type}.`);
  const reading = found && (await refresh(access, found, []));
  return reading?.value.kind === "null" ? undefined : reading;
}

export function nothingToImport({ address }: ObjectAccess, key: ImportKey): never {
  const name = "id" in key ? `the id ${JSON.stringify(key.id)}` : "that identity";
  return fail(
    "No such object to import",
    `The provider finds no ${address.type} with ${name}. Check it, and the provider's region or account.`,
  );
}
