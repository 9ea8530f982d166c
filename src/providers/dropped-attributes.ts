import { isJsonObject, type JsonData, parseJson, stringifyJson } from "../values/json-text.js";
import type { Type } from "../values/type.js";

/**
 * The data without attributes that the type lacks; the very same object if there are none. Data that does not fit its
 * type is left for the provider to judge.
 */
function kept(data: JsonData, type: Type | undefined): JsonData {
  if (!type) return data;
  if (Array.isArray(data)) {
    const typeAt = (index: number): Type | undefined =>
      type.kind === "tuple" ? type.elements[index] : "element" in type ? type.element : undefined;
    const items = data.map((item, index) => kept(item, typeAt(index)));
    return items.every((item, index) => item === data[index]) ? data : items;
  }
  if (!isJsonObject(data) || (type.kind !== "object" && type.kind !== "map")) return data;
  // Nearly every object keeps all that it has, so it is copied only at the first difference.
  let rest: Map<string, JsonData> | undefined;
  for (const name of Object.keys(data)) {
    const member = data[name] ?? null;
    const memberType = type.kind === "object" ? type.attributes.get(name) : type.element;
    const result = memberType && kept(member, memberType);
    if (result === member) continue;
    rest ??= new Map(Object.entries(data));
    if (result === undefined) rest.delete(name);
    else rest.set(name, result);
  }
  return rest ? Object.fromEntries(rest) : data;
}

/** A stored object's JSON without the attributes, at any depth, that its type no longer has. */
export function withoutDroppedAttributes(json: string, type: Type): string {
  const data = parseJson(json);
  const rest = kept(data, type);
  return rest === data ? json : stringifyJson(rest);
}
