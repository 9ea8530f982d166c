import { blockOf } from "../config/address-text.js";
import { isJsonObject, type JsonData, parseJson, stringifyJson } from "../values/json-text.js";
import { type Path, stepKey } from "../values/path.js";
import { PublicWords } from "../values/public-words.js";
import { holdsAny, SecretTexts } from "../values/secret-texts.js";
import { type StoredObject, storedIdOf } from "./object.js";
import type { State } from "./state.js";

/** An attribute of any type is stored as `{"value", "type"}`, and paths take no step for that. */
export const isWrapped = (data: JsonData): data is { readonly value: JsonData; readonly type: JsonData } =>
  isJsonObject(data) && Object.keys(data).sort().join() === "type,value";

function textsAt(data: JsonData | undefined, path: Path): string[] {
  if (data === undefined || data === null || typeof data === "boolean") return [];
  if (typeof data === "string") return [data];
  if (!Array.isArray(data) && !isJsonObject(data)) return [stringifyJson(data)];
  const [step, ...rest] = path;
  const members = new Map<string, JsonData>(Object.entries(data));
  const member = step && members.get(String(stepKey(step)));
  if (member !== undefined) return textsAt(member, rest);
  if (isWrapped(data)) return textsAt(data.value, path);
  return step ? [] : [...members.values()].flatMap((it) => textsAt(it, []));
}

/** The strings and numbers that a stored object has in these secret places. It needs no schema. */
export function secretTextsOf(
  { address, attributes, flatAttributes }: StoredObject,
  places: readonly Path[],
): string[] {
  // A remote state's `config` is left out. Its login is not copied into other objects, and masking a local
  // server's password, such as "postgres", would blank out that word everywhere.
  const paths = places.filter(
    ([step]) => address.type !== "terraform_remote_state" || !step || stepKey(step) !== "config",
  );
  const data = paths.length > 0 ? (flatAttributes ?? parseJson(attributes)) : undefined;
  return paths.flatMap((path) => textsAt(data, path));
}

/** Where a terraform_data holds the text that it gives back of a sensitive place. Its store keeps only the copy. */
function echoedFrom(path: Path): Path[] {
  const [first, second] = path.map(stepKey);
  if (first === "store" && second === "input") return [[{ attribute: "store" }, { attribute: "output" }]];
  return first === "input" ? [path] : [];
}

/**
 * The secrets that expressions see without a mark, as they do in Terraform: the sensitive outputs of a remote state,
 * what a terraform_data gives back of a sensitive input, and the copies of both.
 */
export function unmarkedSecretsOf(object: StoredObject): string[] {
  const echoed = object.address.type === "terraform_data" ? object.sensitivePaths.flatMap(echoedFrom) : [];
  return secretTextsOf(object, [...(object.secretPaths ?? []), ...echoed]);
}

/** Where an object holds secrets. A remote state that another tool read does not say which of its outputs are. */
export function secretPathsOf({ address, sensitivePaths, secretPaths }: StoredObject): Path[] {
  const unknown = address.type === "terraform_remote_state" ? [[{ attribute: "outputs" }]] : [];
  return [...sensitivePaths, ...(secretPaths ?? unknown)];
}

/** The words that need no masking, judged without the configuration: those of the objects that depend on no secret. */
function publicWordsIn({ objects }: State): PublicWords {
  return new PublicWords(() => {
    const all = [...objects.values()];
    // A schema's sensitive attribute has its mark even when it is null.
    const holdsSecret = (object: StoredObject): boolean => secretTextsOf(object, secretPathsOf(object)).length > 0;
    const holders = new Set(all.filter(holdsSecret).map(({ address }) => blockOf(address)));
    // The state does not say what a data source depends on.
    const isPublic = ({ address, dependencies }: StoredObject): boolean =>
      address.mode === "managed" && ![blockOf(address), ...dependencies].some((block) => holders.has(block));
    return all.filter(isPublic).map(({ attributes }) => attributes);
  });
}

export const unmarkedSecretsIn = (state: State, publicWords = publicWordsIn(state)): SecretTexts =>
  new SecretTexts([...state.objects.values()].flatMap(unmarkedSecretsOf), publicWords);

/** An object's id, for messages and offers, unless it is one of the object's secrets or was made from one. */
export function shownIdOf(object: StoredObject): string | undefined {
  const id = storedIdOf(object);
  if (typeof id !== "string" && typeof id !== "number") return undefined;
  return holdsAny(String(id), secretTextsOf(object, secretPathsOf(object))) ? undefined : String(id);
}
