import { liesIn, type Range } from "../syntax/source.js";
import type { Body } from "../syntax/tree.js";
import { compareKeys } from "../values/text.js";
import { layoutOf, readDynamic } from "./body-layout.js";
import type { BlockSchema } from "./schema.js";

/** The `content` of a body's outermost dynamic blocks: what is evaluated only if their `for_each` has an element. */
function dynamicContents(body: Body, block?: BlockSchema): Range[] {
  if (!block) {
    return body
      .everything()
      .blocks.flatMap((child) =>
        child.type === "dynamic" ? (readDynamic(child, [])?.body.range ?? []) : dynamicContents(child.body),
      );
  }
  return [...layoutOf(body, block).groups.values()].flatMap(({ schema, sources }) =>
    sources.flatMap((source) => (source.repetition ? source.body.range : dynamicContents(source.body, schema.block))),
  );
}

/** Tells whether a range lies in the content of a dynamic block. A generated body may have thousands of both. */
export function inDynamicContent(body: Body, block?: BlockSchema): (range: Range) => boolean {
  const contents = dynamicContents(body, block).sort(byPlace);
  return (range) => {
    let [low, high] = [0, contents.length];
    while (low < high) {
      const middle = (low + high) >>> 1;
      if (byPlace(contents[middle] ?? range, range) <= 0) low = middle + 1;
      else high = middle;
    }
    // Contents do not overlap, so only the last that begins by there can hold it.
    const nearest = contents[low - 1];
    return nearest !== undefined && liesIn(range, nearest);
  };
}

const byPlace = (a: Range, b: Range): number => compareKeys(a.file.name, b.file.name) || a.start - b.start;
