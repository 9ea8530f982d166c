import type { StoredObject } from "../../state/object.js";
import type { State } from "../../state/state.js";
import { isJsonObject, type JsonData, parseJson, stringifyJson } from "../../values/json-text.js";

interface Names {
  readonly id?: string;
  readonly region?: JsonData;
}

const parsed = new WeakMap<StoredObject, Names>();

function namesOf(object: StoredObject): Names {
  let names = parsed.get(object);
  if (!names) {
    const data = object.flatAttributes ?? parseJson(object.attributes || "{}");
    const { id = null, region } = isJsonObject(data) ? data : {};
    names = {
      id: id === null ? undefined : typeof id === "string" ? id : stringifyJson(id),
      region: region ?? undefined,
    };
    parsed.set(object, names);
  }
  return names;
}

/** Whether two stored objects are one real object: by identity if both have one, or else by id within a region. */
export function isSameObject(first: StoredObject, second: StoredObject): boolean {
  if (first.address.mode !== second.address.mode || first.address.type !== second.address.type) return false;
  if (first.identity && first.identity.version === second.identity?.version)
    return first.identity.json === second.identity.json;
  const [one, other] = [namesOf(first), namesOf(second)];
  if (one.id === undefined) return first.attributes === second.attributes;
  return one.id === other.id && (!one.region || !other.region || one.region === other.region);
}

/** The object in the state that is the same real object as this one. */
export const holderOf = ({ objects }: State, object: StoredObject): StoredObject | undefined =>
  [...objects.values()].find((other) => isSameObject(other, object));

/** The ids and identities of the state's objects of one type. A search need not read what has one of these names. */
export function namesIn({ objects }: State, type: string): Set<string> {
  const ofType = [...objects.values()].filter(({ address }) => address.mode === "managed" && address.type === type);
  return new Set(ofType.flatMap((object) => [namesOf(object).id ?? [], object.identity?.json ?? []].flat()));
}
