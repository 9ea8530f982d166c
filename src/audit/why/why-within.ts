import { hasUnknownKey } from "../../config/address.js";
import type { History } from "../../history/history.js";
import type { EventQuery } from "../../records/events.js";
import { readEvents } from "../../records/events.js";
import { compareAddresses, failUnknown, instanceNamedBy, namesResource, spelled } from "../addresses.js";
import type { Explanation } from "./reason.js";
import { type Question, why } from "./why.js";

const MOST_INSTANCES = 5;
const EVENTS_LOOKED_AT = 50;

export interface WhyAnswer {
  /** As the journal spells it. */
  readonly address: string;
  readonly explanations: readonly Explanation[];
  /** How many of its instances were not looked into. */
  readonly others: number;
}

function namesPlaceholder(text: string): boolean {
  const address = instanceNamedBy(text);
  return address !== undefined && hasUnknownKey(address);
}

/** The instances that something happened to last. Each kind of event has an index, so no-op plans cost nothing. */
function mostRecent({ journal }: History, within: string, { run, until }: Question): string[] {
  const kinds: EventQuery[] = [{ withEffects: true }, { name: "FAIL" }, { name: "SKIP" }, { name: "DEFER" }];
  const common = { within, run: run?.id, until, descending: true, limit: EVENTS_LOOKED_AT };
  const events = kinds
    .flatMap((kind) => [...readEvents(journal, { ...common, ...kind })])
    .sort((a, b) => b.seq - a.seq);
  return events.flatMap(({ address }) => (address !== undefined && namesResource(address) ? address : []));
}

/** `why` for what a user typed, which may be a block or a module with many instances. */
export function whyWithin(history: History, text: string, question: Question = {}): WhyAnswer {
  const address = spelled(history.journal, text);
  const recorded = history.journal.addressesWithin(address);
  const instances = recorded.filter(namesResource);
  const ranked =
    instances.length > MOST_INSTANCES ? [...mostRecent(history, address, question), ...instances] : instances;
  const chosen =
    instances.length > 0 ? [...new Set(ranked)].slice(0, MOST_INSTANCES).sort(compareAddresses) : [address];
  const found = chosen.flatMap((each) => why(history, each, question).map((explanation) => ({ each, explanation })));
  if (found.length === 0 && recorded.length === 0) failUnknown(history.journal, address);
  const latest = Math.max(...found.map(({ explanation }) => explanation.seq));
  // A placeholder for unknown keys is of no interest once its instances have a later story.
  const current = found.filter(({ each, explanation }) => !namesPlaceholder(each) || explanation.seq === latest);
  // Each instance tells the same story where the whole block failed or was skipped, and once is enough.
  const distinct = new Map(
    current.map(({ explanation }) => [`${explanation.seq} ${explanation.reason.text}`, explanation]),
  );
  return { address, explanations: [...distinct.values()], others: Math.max(0, instances.length - chosen.length) };
}
