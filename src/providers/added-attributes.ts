import { isJsonObject, type JsonData, parseJson } from "../values/json-text.js";
import type { Type } from "../values/type.js";

function lacks(data: JsonData | undefined, type: Type): boolean {
  if (data === undefined) return true;
  if (type.kind === "object")
    return isJsonObject(data) && [...type.attributes].some(([name, inner]) => lacks(data[name], inner));
  if (!("element" in type)) return false;
  const members = isJsonObject(data) ? Object.values(data) : data;
  return Array.isArray(members) && members.some((member) => lacks(member, type.element));
}

/** Whether a type has an attribute, at any depth, that a stored object's JSON lacks. Providers add them with no new version. */
export const lacksAttributes = (json: string, type: Type): boolean => lacks(parseJson(json), type);
