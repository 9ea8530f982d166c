import { compareNumbers } from "./number.js";
import { isContainer, type Refinements, sizeOf, type UnknownValue, type Value } from "./value.js";

/** What is certain about any value, known or not, in the terms of refinements. */
export function rangeOf(value: Value): Refinements {
  switch (value.kind) {
    case "unknown":
      return value.refinements ?? {};
    case "null":
      return {};
    case "bool":
      return { notNull: true };
    case "string":
      return { notNull: true, prefix: value.value };
    case "number": {
      const limit = { bound: value.value, inclusive: true };
      return { notNull: true, minimum: limit, maximum: limit };
    }
    default: {
      const size = sizeOf(value);
      // The unknowns in a set may all turn out to be the same.
      const minimumLength = value.kind === "set" && value.hasUnknown ? 1 : size;
      return { notNull: true, minimumLength, maximumLength: size };
    }
  }
}

/** Whether its refinements rule out that an unknown turns into this value. */
export function excludes(unknown: UnknownValue, candidate: Value): boolean {
  const { notNull, prefix = "", minimum, maximum, minimumLength = 0, maximumLength = Infinity } = rangeOf(unknown);
  if (candidate.kind === "null") return notNull === true;
  if (candidate.kind === "string") return !candidate.value.startsWith(prefix);
  if (candidate.kind === "number") {
    const aboveMinimum = !minimum || compareNumbers(candidate.value, minimum.bound) >= (minimum.inclusive ? 0 : 1);
    const belowMaximum = !maximum || compareNumbers(maximum.bound, candidate.value) >= (maximum.inclusive ? 0 : 1);
    return !aboveMinimum || !belowMaximum;
  }
  if (!isContainer(candidate)) return false;
  return sizeOf(candidate) < minimumLength || (rangeOf(candidate).minimumLength ?? 0) > maximumLength;
}

const COMPLETE_CHARACTER = /[-_:;/\\,.(){}[\]|?!~ \t@#$%^&*+"']$/;

/**
 * The part of some text that stays a prefix whatever follows. What follows might combine with its last character,
 * unless that is a common delimiter.
 */
export function stablePrefix(text: string): string {
  if (COMPLETE_CHARACTER.test(text)) return text;
  const characters = Array.from(text);
  const lastBase = characters.findLastIndex((character) => !/\p{M}/u.test(character));
  return characters.slice(0, Math.max(0, lastBase)).join("");
}
