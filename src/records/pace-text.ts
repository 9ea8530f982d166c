import type { RecordedEvent } from "./events.js";

export type PaceEvent = RecordedEvent<"parallelism.narrowed" | "parallelism.reached">;

export const isPaceEvent = (event: RecordedEvent): event is PaceEvent =>
  event.name === "parallelism.narrowed" || event.name === "parallelism.reached";

const CAUSES = { slowed: "Calls have slowed", throttled: "A call was throttled", failed: "A call failed" } as const;

/** What `-parallelism=auto` has done, in one line. */
export function describePace({ name, data }: PaceEvent): string {
  if (name === "parallelism.narrowed") {
    const pause = data.pauseMilliseconds ? `, after a pause of ${data.pauseMilliseconds / 1000}s` : "";
    return `${data.provider}: ${CAUSES[data.cause]} at ${data.from} at once. Narrowing${pause}...`;
  }
  const { provider, widest, width, throttled, resent } = data;
  const refusals = throttled || resent ? ` Calls throttled: ${throttled}. Sent again: ${resent}.` : "";
  return `${provider}: Parallelism reached ${widest}${width < widest ? `, and ended at ${width}` : ""}.${refusals}`;
}
