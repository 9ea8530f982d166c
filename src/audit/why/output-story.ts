import { lastEvent, type RecordedEvent, readEvents } from "../../records/events.js";
import { formatNode } from "../../records/node-id.js";
import type { Explainer } from "./explainer.js";
import type { Inquiry } from "./inquiry.js";
import { outputLink } from "./links.js";
import { leaf, type Reason } from "./reason.js";

/** The last time that a run gave a root output another value. */
function lastChange({ history: { journal }, until }: Inquiry, name: string): RecordedEvent | undefined {
  const sets = ({ effects }: RecordedEvent): boolean =>
    effects?.some(({ kind, key }) => kind === "output" && key === name) ?? false;
  let latest: RecordedEvent | undefined;
  // An output that is known while planning is stored with the approval.
  for (const source of [
    { address: formatNode({ kind: "output", module: [], name }) },
    { name: "plan.approved" } as const,
  ]) {
    for (const event of readEvents(journal, {
      ...source,
      after: latest?.seq,
      until,
      withEffects: true,
      descending: true,
    })) {
      if (!sets(event)) continue;
      latest = event;
      break;
    }
  }
  return latest;
}

export function outputStory(
  inquiry: Inquiry,
  explainer: Explainer,
  name: string,
): { event: RecordedEvent; reason: Reason } | undefined {
  const event = lastChange(inquiry, name);
  if (!event) return undefined;
  const isSet = event.effects?.some(({ kind, key, value }) => kind === "output" && key === name && value);
  if (!isSet) return { event, reason: leaf(`output.${name} was dropped`) };
  const [first = event.run] = inquiry.history.run(event.run).resumes ?? [];
  const approval = lastEvent(inquiry.history.journal, { name: "plan.approved", until: event.seq }) ?? event;
  const { old, now, trace } = explainer.compare({ events: [event] }, approval, inquiry.runBefore(first));
  const [reason] = trace.links(old ? outputLink(old, name, []) : [], now ? outputLink(now, name, []) : [], false);
  // Even where the causes are guesses, the new value is on record.
  const text = `output.${name} was set`;
  return { event, reason: reason?.isGuess ? { ...reason, text, isGuess: false } : (reason ?? leaf(text)) };
}
