import type { InstanceAddress, ProviderSource } from "../config/address.js";
import { storeIn } from "../providers/built-in/store-block.js";
import { terraformDataSchema } from "../providers/built-in/terraform-data.js";
import type { ProviderSchema, ResourceSchema } from "../providers/schema.js";
import { sensitivePaths } from "../providers/schema-paths.js";
import { memberAt } from "../providers/shape.js";
import type { StoredObject } from "../state/object.js";
import type { StoredOutput } from "../state/state.js";
import { mapValue, stringValue } from "../values/construct.js";
import { decodeFlat } from "../values/flat.js";
import { fromJsonData, impliedValue } from "../values/json.js";
import { parseJson } from "../values/json-text.js";
import { markPaths, withMarks } from "../values/marks.js";
import { type Path, ValueError } from "../values/path.js";
import { stringType, type Type } from "../values/type.js";
import { deepMarks, SENSITIVE, type Value } from "../values/value.js";
import { valueAt } from "../values/walk.js";

export type Schemas = ReadonlyMap<ProviderSource, ProviderSchema>;

export function schemaOf(
  { address, provider }: { address: Pick<InstanceAddress, "mode" | "type">; provider: { source: ProviderSource } },
  schemas: Schemas,
): ResourceSchema | undefined {
  return schemas.get(provider.source)?.[address.mode].get(address.type);
}

const [WITH_STORE, WITHOUT_STORE] = [terraformDataSchema(true), terraformDataSchema(false)];

/** A terraform_data may have been written with a `store` or without. */
function typeAsWritten({ address, attributes }: StoredObject, { block }: ResourceSchema): Type {
  if (address.type !== "terraform_data") return block.type;
  return (storeIn(attributes) === undefined ? WITHOUT_STORE : WITH_STORE).block.type;
}

/** A stored object's attributes with their sensitive marks, for showing. Nothing is upgraded. */
export function objectValueOf(object: StoredObject, schema: ResourceSchema | undefined): Value {
  const value = markedValueOf(object, schema && typeAsWritten(object, schema));
  return schema ? markPaths(value, sensitivePaths(schema.block, value), SENSITIVE) : value;
}

/** The same without a schema, and so with only the marks that the object itself lists. */
export function markedValueOf(object: StoredObject, type: Type | undefined): Value {
  return markPaths(decode(object, type), object.sensitivePaths, SENSITIVE);
}

export const markedOutput = ({ value, sensitive }: StoredOutput): Value => withMarks(value, sensitive ? SENSITIVE : 0);

const memberOf = (object: Value | undefined, name: string): Value | undefined => object && memberAt(object, name);

function hasSecretInput(object: Value | undefined): boolean {
  const input = memberOf(object, "input");
  return !!input && (deepMarks(input) & SENSITIVE) !== 0;
}

/**
 * Marks a terraform_data's `output` as sensitive where its `input` is, since it is a copy that has lost its marks.
 * Its `store` has the same pair.
 */
export function maskEcho<Sides extends { readonly before?: Value; readonly after?: Value }>(sides: Sides): Sides {
  const objects = [sides.before, sides.after];
  const paths: Path[] = [];
  if (objects.some(hasSecretInput)) paths.push([{ attribute: "output" }]);
  if (objects.some((it) => hasSecretInput(memberOf(it, "store"))))
    paths.push([{ attribute: "store" }, { attribute: "output" }]);
  if (paths.length === 0) return sides;
  const mask = (side: Value | undefined): Value | undefined =>
    side &&
    markPaths(
      side,
      paths.filter((path) => valueAt(side, path)?.kind !== "unknown"),
      SENSITIVE,
    );
  return { ...sides, before: mask(sides.before), after: mask(sides.after) };
}

const flatValue = (attributes: Readonly<Record<string, string>>): Value =>
  mapValue(
    Object.entries(attributes).map(([key, text]) => [key, stringValue(text)]),
    stringType,
  );

function decode({ attributes, flatAttributes }: StoredObject, type: Type | undefined): Value {
  const data = parseJson(attributes);
  try {
    if (type) return flatAttributes ? decodeFlat(flatAttributes, type) : fromJsonData(data, type);
  } catch (caught) {
    // Another version of the provider wrote the object, so it is shown with the types that its JSON implies.
    if (!(caught instanceof ValueError)) throw caught;
  }
  return flatAttributes ? flatValue(flatAttributes) : impliedValue(data);
}
