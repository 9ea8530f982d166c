import type { ResourceChange } from "../../plan/plan.js";
import type { Diagnostic } from "../../syntax/diagnostic.js";
import { refusal } from "../../syntax/refusal.js";
import { heapWording } from "../../values/heap.js";
import { hasRoomFor } from "../../values/meter.js";
import { extentOf } from "../../values/value.js";

/** About what an object takes, beyond what the plan holds of it, while it is shown, saved and exported. */
const BYTES = { unchanged: 500, changed: 2000, ofEachValue: 64 };

const bytesFor = ({ action, before, after }: ResourceChange): number =>
  action === "no-op" ? BYTES.unchanged : BYTES.changed + BYTES.ofEachValue * (extentOf(before) + extentOf(after));

/** What follows a plan takes its memory in long steps that cannot stop, so a lack is best found before any write. */
export function checkRoom(changes: Iterable<ResourceChange>): Diagnostic[] {
  let bytes = 0;
  for (const change of changes) bytes += bytesFor(change);
  return hasRoomFor(bytes) ? [] : [refusal(heapWording())];
}
