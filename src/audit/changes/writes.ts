import type { History } from "../../history/history.js";
import { isReplacement } from "../../plan/summary.js";
import { lastEvent, type RecordedEvent, readEvents, type Transition } from "../../records/events.js";
import { isDeposedNode, isDoubtNode, parseNode } from "../../records/node-id.js";
import { deepMarks, SENSITIVE, type Value } from "../../values/value.js";
import { writtenChanges } from "./attributes.js";
import type { OwnChange, WriteOutcome } from "./change.js";
import type { Search } from "./search.js";
import { effectOn, storedBefore, storedBy } from "./versions.js";

type Intent = RecordedEvent<"APPLY" | "DESTROY">;

/** The key under which the state holds the object that a node works on. */
const keyOf = ({ effects, address }: Transition): string =>
  effects?.find(({ kind }) => kind === "doubt" || kind === "remove")?.key ?? address;

/** The event that closed an intent's doubt, in its own run or a later one. A repeated call takes the doubt over. */
function endOf(search: Search, intent: Intent): RecordedEvent | undefined {
  const key = keyOf(intent);
  const { lastSeq } = search.run(intent.run);
  // Its own run is read apart, since filling a page of events would search all the later runs too.
  for (const span of [{ after: intent.seq, until: lastSeq }, { after: Math.max(intent.seq, lastSeq) }]) {
    for (const event of readEvents(search.history.journal, { ...span, address: intent.address, withEffects: true })) {
      if (event.name === "APPLY" || event.effects?.some((it) => it.kind === "settle" && it.key === key)) return event;
    }
  }
  return undefined;
}

interface Ending {
  readonly outcome: WriteOutcome;
  readonly note?: string;
}

function errorNote({ masking }: History, failure: RecordedEvent): string | undefined {
  const [error] = masking.maskEvent(failure).data.errors ?? [];
  return error && `Error: ${error.summary}`;
}

function endingOf({ history }: Search, intent: Intent, end: RecordedEvent | undefined, hasEffect: boolean): Ending {
  if (!end) {
    const isLost = history.journal.last({ address: intent.address, run: intent.run, name: "LOST", after: intent.seq });
    return { outcome: !isLost && history.run(intent.run).status === "running" ? "running" : "in_doubt" };
  }
  if (end.name === "FAIL") return { outcome: "failed", note: errorNote(history, end) };
  if (end.name === "WRITTEN") {
    const failure = lastEvent(history.journal, { address: intent.address, run: end.run, name: "FAIL", after: end.seq });
    const note = failure && failure.node === end.node ? errorNote(history, failure) : undefined;
    return { outcome: "done", note: note && `after the call: ${note}` };
  }
  const later = `in run ${end.run}`;
  if (end.name === "APPLY") return { outcome: "in_doubt", note: `its call was cut off, and was repeated ${later}` };
  if (end.name === "ADOPT") return { outcome: "done", note: `its call was cut off; its object was adopted ${later}` };
  if (end.name !== "RETRY" && end.name !== "GONE") return { outcome: "done" };
  if (hasEffect) return { outcome: "done", note: `its call was cut off; this is what was read ${later}` };
  if (end.data.settledBy === "person")
    return { outcome: "not_made", note: `its call was cut off; a person said ${later} that it had made nothing` };
  return { outcome: "not_made", note: `its call was cut off; no trace of it was found ${later}` };
}

const OLD_OBJECT = "the old object of a replacement";

function replacementNote({ history }: Search, { node, address, seq }: Transition): string[] {
  if (isDoubtNode(node)) return ["it was half made"];
  if (node !== address) return [isDeposedNode(parseNode(node)) ? OLD_OBJECT : "to be replaced"];
  for (const event of readEvents(history.journal, { address, until: seq, mainLine: true, descending: true })) {
    const { action } = event.data;
    if (event.node !== node || !(event.name === "PLANNED" || event.name === "LOAD")) continue;
    return isReplacement({ action }) ? ["as a replacement"] : [];
  }
  return [];
}

/** The journal keeps no secret in a call's values, so those come from the state. */
const withStoredSecrets = (value: Value, stored: () => Value | undefined): Value =>
  deepMarks(value) & SENSITIVE ? (stored() ?? value) : value;

/** A call to a provider, with what came of it. */
export function* writeIn(search: Search, intent: Intent): Iterable<OwnChange> {
  const { history, viewing } = search;
  if (!search.overlaps(intent.time)) return;
  const key = keyOf(intent);
  const end = endOf(search, intent);
  const effect = end && effectOn(end, key);
  const isOwnEnd = end?.run === intent.run;
  if (!search.overlaps(intent.time, isOwnEnd ? end.time : end ? intent.time : undefined)) return;
  if (!search.mayMatch([intent.values?.before, intent.values?.after, effect?.value])) return;
  const asked = history.masking.markChange(intent);
  if (!asked) return;
  const action = intent.name === "DESTROY" ? "delete" : intent.data.action === "update" ? "update" : "create";
  const before = withStoredSecrets(asked.before, () => storedBefore(history, intent, key));
  const result = end?.name === "APPLY" ? undefined : end && storedBy(history, end, key);
  const made = result && action !== "delete" ? writtenChanges(before, result, viewing) : [];
  const { outcome, note } = endingOf(search, intent, end, action === "delete" ? end?.name === "GONE" : made.length > 0);
  const isResultKnown = made.length > 0 || (result && outcome === "done");
  yield {
    kind: "write",
    seq: intent.seq,
    time: intent.time,
    address: intent.address,
    action,
    outcome,
    run: search.run(intent.run),
    attributes: isResultKnown
      ? made
      : writtenChanges(action === "delete" ? before : asked.before, asked.after, viewing),
    notes: [...(action === "update" ? [] : replacementNote(search, intent)), ...(note ? [note] : [])],
  };
}

/** A transition by which an object enters or leaves the state with no call of its own. */
export function* callFreeChangeIn(
  search: Search,
  event: RecordedEvent<"COVERED" | "FORGET" | "UNCHANGED">,
): Iterable<OwnChange> {
  const { history, viewing } = search;
  const { name, seq, time, address, data } = event;
  const id = parseNode(address);
  const isImport = name === "UNCHANGED";
  if (!search.overlaps(time, time) || (isImport && data.action)) return;
  if (id.kind !== "object" || id.address.mode !== "managed") return;
  const key = keyOf(event);
  const sides = isImport ? [undefined, storedBy(history, event, key)] : [storedBefore(history, event, key), undefined];
  const attributes = writtenChanges(sides[0], sides[1], viewing);
  const common = { seq, time, address, attributes, outcome: "done", run: search.run(event.run) } as const;
  if (name === "COVERED") yield { ...common, kind: "write", action: "delete", notes: [`along with ${data.container}`] };
  else
    yield {
      ...common,
      kind: "edit",
      action: isImport ? "import" : "forget",
      notes: key === address ? [] : [OLD_OBJECT],
    };
}
