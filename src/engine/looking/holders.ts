import { objectKey, type StoredObject } from "../../state/object.js";
import type { State } from "../../state/state.js";
import { isJsonObject, type JsonData, parseJson, stringifyJson } from "../../values/json-text.js";

interface Names {
  readonly id?: string;
  readonly region?: JsonData;
}

const parsed = new WeakMap<StoredObject, Names>();

function dataOf(object: StoredObject): Readonly<Record<string, JsonData>> {
  const data = object.flatAttributes ?? parseJson(object.attributes || "{}");
  return isJsonObject(data) ? data : {};
}

function namesOf(object: StoredObject): Names {
  let names = parsed.get(object);
  if (!names) {
    const { id = null, region } = dataOf(object);
    names = {
      id: id === null ? undefined : typeof id === "string" ? id : stringifyJson(id),
      region: region ?? undefined,
    };
    parsed.set(object, names);
  }
  return names;
}

/** An import lacks what no read returns, so an attribute that is null on either side says nothing. */
function agreeWhereBothTell(first: StoredObject, second: StoredObject): boolean {
  const [one, other] = [dataOf(first), dataOf(second)];
  return Object.entries(one).every(([name, value]) => {
    const counterpart = other[name] ?? null;
    return value === null || counterpart === null || stringifyJson(value) === stringifyJson(counterpart);
  });
}

/** Whether two stored objects are one real object: by identity if both have one, or else by id within a region. */
export function isSameObject(first: StoredObject, second: StoredObject): boolean {
  if (first.address.mode !== second.address.mode || first.address.type !== second.address.type) return false;
  if (first.identity && first.identity.version === second.identity?.version)
    return first.identity.json === second.identity.json;
  const [one, other] = [namesOf(first), namesOf(second)];
  if (one.id === undefined) return agreeWhereBothTell(first, second);
  return one.id === other.id && (!one.region || !other.region || one.region === other.region);
}

/** The object in the state that is the same real object as this one. */
export const holderOf = ({ objects }: State, object: StoredObject): StoredObject | undefined =>
  [...objects.values()].find((other) => isSameObject(other, object));

/** The ids and identities of the state's objects of one type. A search need not read what has one of these names. */
export function namesIn({ objects }: State, type: string, except?: ReadonlySet<string>): Set<string> {
  const ofType = [...objects.values()].filter(
    (it) => it.address.mode === "managed" && it.address.type === type && !except?.has(objectKey(it)),
  );
  return new Set(ofType.flatMap((object) => [namesOf(object).id ?? [], object.identity?.json ?? []].flat()));
}
