import type { InstanceAddress } from "../../config/address.js";
import { rangeOfPath } from "../../providers/body-references.js";
import { aboutFilter, filterIn } from "../../providers/list-block.js";
import type { ImportKey, ListReply } from "../../providers/provider.js";
import { attributeOf, withAttributes } from "../../providers/shape.js";
import { fail } from "../../syntax/diagnostic.js";
import { objectValue, stringValue, tupleValue, unmarkDeep } from "../../values/construct.js";
import { toSafeInteger } from "../../values/number.js";
import { isWhollyKnown, type Value } from "../../values/value.js";
import { type Instance, ObjectAccess } from "../resources/instance.js";
import { importAndRead } from "../resources/refresh.js";
import { withSensitivity } from "../resources/stored-values.js";

const DEFAULT_LIMIT = 100;

/** What a list block asks for. */
export interface ListTerms {
  /** The block's arguments, with their marks. */
  readonly configuration: Value;
  readonly limit: number;
  readonly includesObjects: boolean;
}

export interface ListedObject {
  readonly key: ImportKey;
  readonly displayName: string;
  /** Unmarked. Absent unless it was asked for. */
  readonly value?: Value;
}

export async function termsOf(instance: Instance): Promise<ListTerms> {
  const { resource, schema, connection, unknownKeys } = instance;
  const configuration = await instance.configuration();
  if (unknownKeys || !isWhollyKnown(configuration) || !isWhollyKnown(connection.settings)) {
    const what = isWhollyKnown(connection.settings) ? "Its arguments" : "Its provider's settings";
    const detail = `${what} depend on something that only an apply can tell. Apply that first, or use a variable.`;
    fail("A list cannot be made yet", detail, resource.range);
  }
  const written = resource.body.everything().attributes;
  const given = (name: string): Value | undefined =>
    written.has(name) ? attributeOf(unmarkDeep(configuration), name) : undefined;
  const refuse = (name: string, detail: string): never =>
    fail(`Invalid ${name}`, detail, rangeOfPath(resource.body, schema.block, [{ attribute: name }]));
  const [most, includes] = [given("limit"), given("include_resource")];
  const limit = most ? (most.kind === "number" ? toSafeInteger(most.value) : undefined) : DEFAULT_LIMIT;
  if (limit === undefined || limit < 0) return refuse("limit", "It must be a whole number, zero or more.");
  if (includes && includes.kind !== "bool") return refuse("include_resource", "It must be true or false.");
  return { configuration, limit, includesObjects: includes?.value ?? false };
}

/** The way to a provider about one of the objects that a list finds. */
export function accessToListed({ walk, address, providerAddress }: Instance, name = address.name): ObjectAccess {
  const listed: InstanceAddress = { module: [], mode: "managed", type: address.type, name };
  return new ObjectAccess(walk, listed, providerAddress);
}

export async function listObjects(instance: Instance, terms: ListTerms): Promise<ListedObject[]> {
  const { reader, schema, address, providerAddress } = instance;
  const { limit, includesObjects } = terms;
  const configuration = filterIn(schema.block, unmarkDeep(terms.configuration));
  const reply: ListReply =
    (await reader.list?.({ type: address.type, configuration, limit, includesObjects })) ??
    fail("Unknown list resource type", `${providerAddress.source} cannot list "${address.type}".`);
  const access = accessToListed(instance);
  for (const { value } of reply.objects) if (value) instance.walk.context.secrets.note(value, access.schema.block);
  instance.accept({ diagnostics: aboutFilter(reply.diagnostics) });
  const objects: ListedObject[] = [];
  for (const { key, displayName = "", value: sent } of reply.objects) {
    // A provider need not send objects with its list. One that is gone by the time it is read is left out.
    const value = includesObjects ? (sent ?? (await importAndRead(access, key))?.value) : undefined;
    if (value || !includesObjects) objects.push({ key, displayName, value: value && unmarkDeep(value) });
  }
  return objects;
}

export const identityOf = (key: ImportKey): Value =>
  "id" in key ? objectValue([["id", stringValue(key.id)]]) : key.identity;

/** A list's value in expressions. */
export function listValueOf(instance: Instance, terms: ListTerms, objects: readonly ListedObject[]): Value {
  const { schema, nothing } = accessToListed(instance);
  const data = objects.map(({ key, displayName, value }) =>
    objectValue([
      ["display_name", stringValue(displayName)],
      ["identity", identityOf(key)],
      ["state", value && terms.includesObjects ? withSensitivity(schema.block, value, []) : nothing],
    ]),
  );
  return withAttributes(terms.configuration, { data: tupleValue(data) });
}
