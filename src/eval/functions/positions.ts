import { contentOf, isLarge } from "../../values/large.js";
import type { SequenceValue, Value } from "../../values/value.js";
import { fingerprint } from "./members.js";

const isPrimitive = ({ kind }: Value): boolean => kind === "string" || kind === "number" || kind === "bool";

/** Null for a sequence that has been searched once, which is cheaper than indexing it. */
const indexes = new WeakMap<object, ReadonlyMap<string, number> | null>();

/**
 * The first position of a value in a large sequence that is searched again and again, or -1. Undefined where the caller
 * has to compare the elements in turn. Neither value may have marks.
 */
export function indexedPosition(sequence: SequenceValue, wanted: Value): number | undefined {
  if (!isLarge(sequence) || sequence.hasUnknown || !isPrimitive(wanted)) return undefined;
  let index = indexes.get(contentOf(sequence));
  if (index === null) {
    const positions = new Map<string, number>();
    for (let position = sequence.items.length - 1; position >= 0; position--) {
      const item = sequence.items[position] as Value;
      if (isPrimitive(item)) positions.set(fingerprint(item), position);
    }
    index = positions;
  }
  indexes.set(contentOf(sequence), index ?? null);
  return index && (index.get(fingerprint(wanted)) ?? -1);
}
