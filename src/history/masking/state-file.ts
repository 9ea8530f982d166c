import { MASKED_VERSION } from "../../state/file-masking.js";
import { formatStateFile } from "../../state/file-writer.js";
import type { StoredObject } from "../../state/object.js";
import { isWrapped } from "../../state/object-secrets.js";
import type { State, StoredOutput } from "../../state/state.js";
import { stringValue } from "../../values/construct.js";
import { isJsonObject, type JsonData, parseJson, stringifyJson } from "../../values/json-text.js";
import { pathsMarked } from "../../values/marks.js";
import { type Path, stepKey } from "../../values/path.js";
import { MASK } from "../../values/secret-texts.js";
import { deepMarks, SENSITIVE, type Value } from "../../values/value.js";
import { valueAt } from "../../values/walk.js";

/** The masking of one moment. */
interface Masks {
  object(object: StoredObject): Value;
  output(name: string, output: StoredOutput): Value;
  text(text: string): string;
}

function maskAt(data: JsonData, [step, ...rest]: Path): JsonData {
  if (!step) return MASK;
  const key = stepKey(step);
  if (Array.isArray(data)) return data.map((item, index) => (index === key ? maskAt(item, rest) : item));
  if (!isJsonObject(data) || isWrapped(data) || !Object.hasOwn(data, key)) return MASK;
  return { ...data, [key]: maskAt(data[key] ?? null, rest) };
}

function maskedObject(masks: Masks, object: StoredObject): StoredObject {
  const { flatAttributes, identity, private: own } = object;
  const value = masks.object(object);
  const paths = pathsMarked(value, SENSITIVE).filter((path) => valueAt(value, path)?.kind !== "null");
  const attributes =
    paths.length > 0 ? paths.reduce(maskAt, flatAttributes ?? parseJson(object.attributes)) : undefined;
  // An identity and private data have no marks. The identity may repeat a masked attribute, and private data may hold anything.
  const holdsSecret = (text: string): boolean => masks.text(text) !== text;
  const isRepeated = (name: string): boolean => paths.some(([step]) => step && stepKey(step) === name);
  const hidesIdentity =
    identity && (holdsSecret(identity.json) || Object.keys(JSON.parse(identity.json) ?? {}).some(isRepeated));
  const hidesPrivate = own && (attributes !== undefined || holdsSecret(Buffer.from(own, "base64").toString()));
  if (attributes === undefined && !hidesIdentity && !hidesPrivate) return object;
  return {
    ...object,
    ...(attributes !== undefined &&
      (flatAttributes
        ? { flatAttributes: attributes as typeof flatAttributes }
        : { attributes: stringifyJson(attributes) })),
    ...(hidesIdentity && { identity: { ...identity, json: stringifyJson(MASK) } }),
    ...(hidesPrivate && { private: MASK }),
  };
}

function maskedOutput(masks: Masks, name: string, output: StoredOutput): StoredOutput {
  return deepMarks(masks.output(name, output)) ? { ...output, value: stringValue(MASK) } : output;
}

function maskedState(masks: Masks, state: State): State {
  const masked = state.copy();
  for (const [key, object] of state.objects) masked.objects.set(key, maskedObject(masks, object));
  for (const [name, output] of state.outputs) masked.outputs.set(name, maskedOutput(masks, name, output));
  masked.checks = state.checks.map((check) => ({
    ...check,
    objects: check.objects.map((it) => ({
      ...it,
      messages: it.messages.map((text) => masks.text(text)),
    })),
  }));
  return masked;
}

/** A state as a file with a placeholder for each secret. If it has any, its version is one that no tool accepts. */
export function maskedStateFile(state: State, masks: Masks): string {
  const masked = maskedState(masks, state);
  const text = formatStateFile(masked);
  return text.includes(MASK) && text !== formatStateFile(state) ? formatStateFile(masked, MASKED_VERSION) : text;
}
