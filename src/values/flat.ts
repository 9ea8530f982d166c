import { addToGroup } from "./group-by.js";
import { fromJsonData } from "./json.js";
import type { JsonData } from "./json-text.js";
import { isPrimitiveType, type Type } from "./type.js";
import type { Value } from "./value.js";

/** Keys are paths with dots. `NAME.#` holds the length of a list or set, and `NAME.%` that of a map. */
type Flat = readonly (readonly [key: string, text: string])[];

const isCount = (key: string): boolean => key === "#" || key === "%";

/** The entries by the first step of their keys. What is left of a key that has no more steps is empty. */
function byFirstStep(flat: Flat): Map<string, Flat> {
  const groups = new Map<string, [string, string][]>();
  for (const [key, text] of flat) {
    const [step = "", ...rest] = key.split(".");
    addToGroup(groups, step, [rest.join("."), text]);
  }
  return groups;
}

function dataOf(flat: Flat | undefined, type: Type): JsonData {
  if (!flat) return null;
  if (isPrimitiveType(type) || type.kind === "dynamic") {
    const text = flat.find(([key]) => key === "")?.[1];
    if (text === undefined || (text === "" && type.kind !== "string")) return null;
    return type.kind === "dynamic" ? { value: text, type: "string" } : text;
  }
  // The keys of a map of plain values may hold dots.
  const isPlainMap = type.kind === "map" && isPrimitiveType(type.element);
  const members = isPlainMap
    ? new Map(flat.map(([key, text]): [string, Flat] => [key, [["", text]]]))
    : byFirstStep(flat);
  if (type.kind === "object")
    return Object.fromEntries([...type.attributes].map(([name, member]) => [name, dataOf(members.get(name), member)]));
  if (type.kind === "tuple") return type.elements.map((element, index) => dataOf(members.get(String(index)), element));
  const keys = [...members.keys()].filter((key) => key !== "" && !isCount(key));
  if (type.kind === "map") return Object.fromEntries(keys.map((key) => [key, dataOf(members.get(key), type.element)]));
  // A list's keys are positions, and a set's are hashes.
  return keys.sort((a, b) => Number(a) - Number(b)).map((key) => dataOf(members.get(key), type.element));
}

/** Reads attributes as Terraform 0.11 stored them. Those that the type lacks are dropped. Throws a ValueError. */
export const decodeFlat = (attributes: Readonly<Record<string, string>>, type: Type): Value =>
  fromJsonData(dataOf(Object.entries(attributes), type), type);
