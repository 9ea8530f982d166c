import { fail } from "../syntax/diagnostic.js";
import { isJsonObject, type JsonData, parseJson } from "../values/json-text.js";
import { type Path, stepKey } from "../values/path.js";
import { MASK } from "../values/secret-texts.js";
import type { StoredObject } from "./object.js";
import type { State } from "./state.js";

/** What a masked state has for its format's version. Every tool refuses a file whose version is no number. */
export const MASKED_VERSION = "4, masked";

export function refuseMasked(name: string): never {
  return fail(
    "This state is masked",
    `${name} has placeholders for its secrets, as "cairn state pull -at" prints them, and would replace the real ones. Pull it again with -show-sensitive, or use "cairn state restore -at".`,
  );
}

function isMaskedAt(data: JsonData | undefined, [step, ...rest]: Path): boolean {
  if (data === MASK) return true;
  if (!step) return false;
  if (Array.isArray(data)) return isMaskedAt(data[Number(stepKey(step))], rest);
  return isJsonObject(data) && isMaskedAt(data[stepKey(step)], rest);
}

function hasPlaceholder({ attributes, flatAttributes, sensitivePaths }: StoredObject): boolean {
  if (sensitivePaths.length === 0 || !(flatAttributes || attributes.includes(MASK))) return false;
  const data = flatAttributes ?? parseJson(attributes);
  return sensitivePaths.some((path) => isMaskedAt(data, path));
}

/** Whether a sensitive place holds the mask. That gives away a masked state whose version was changed back to 4. */
export const hasPlaceholders = ({ objects, outputs }: State): boolean =>
  [...outputs.values()].some(({ sensitive, value }) => sensitive && value.kind === "string" && value.value === MASK) ||
  [...objects.values()].some(hasPlaceholder);
