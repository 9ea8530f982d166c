import { hasTag } from "../../../machines/charts.js";
import { utcText } from "../../history/outside.js";
import type { RecordedEvent } from "../../records/events.js";
import { candidateLines, describeFirstLook, describeLook } from "../../records/look-text.js";
import { isDoubtNode } from "../../records/node-id.js";
import type { Episode } from "./episodes.js";
import type { Inquiry } from "./inquiry.js";

type EventData = RecordedEvent["data"];

function settlementText(name: RecordedEvent["name"], { id = "found", settledBy, tainted }: EventData): string {
  if (name === "GONE") return "the object was found to be gone";
  if (name === "CONFIRM") return "it was said to have run";
  if (name === "ADOPT") {
    const deed = settledBy === "look" ? `cairn took the object ${id} on that evidence` : `the object ${id} was adopted`;
    return `${deed}${tainted ? ", to be replaced," : ""}`;
  }
  if (settledBy === "look") return "cairn allowed another try on that evidence";
  return settledBy === "harmless" ? "cairn allowed another try, which is harmless," : "another try was allowed";
}

function notesOn({ history, viewing }: Inquiry, event: RecordedEvent): string[] {
  const { name, node = "", from, to, run, time } = event;
  const data = history.masking.shownData(event, viewing);
  const { user, operation } = history.run(run);
  const when = `in ${user}'s ${operation}, ${utcText(time)}`;
  if (data.repeated) return [`it had been in doubt: cairn repeated the create, which a rule calls safe, ${when}`];
  if (data.firstLook) return [`cairn ${describeFirstLook(data.firstLook)}`];
  if (data.finishing) return [`an update was to finish what the create had left, ${when}`];
  if (data.look) {
    const candidates = data.look.candidates.flatMap(candidateLines);
    return [`${when}, cairn ${describeLook(data.look)}`, ...candidates.map((line) => `  ${line}`)];
  }
  if (!isDoubtNode(node)) return [];
  if (name === "DESTROYED") return [`the half-made object was deleted ${when}`];
  return from === "inDoubt" && to !== "inDoubt" ? [`it had been in doubt: ${settlementText(name, data)} ${when}`] : [];
}

/** Each look along the way, and how each doubt was settled. The look before a create that went well is of no interest. */
export function recoveryNotes(inquiry: Inquiry, { events, outcome }: Episode): string[] {
  const isOpen = hasTag(outcome.to, "open");
  const wasInDoubt = events.some(({ from, to, data }) => [from, to].includes("inDoubt") || data.finishing);
  if (!isOpen && !wasInDoubt) return [];
  // The last look at a doubt that is still open is told among its causes.
  const last = isOpen ? events.findLast(({ name, to }) => name === "FOUND" || hasTag(to, "inFlight")) : undefined;
  return events.filter((event) => event !== last || !event.data.look).flatMap((event) => notesOn(inquiry, event));
}
