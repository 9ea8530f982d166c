// The words for looks and their outcomes. Every view uses these, so that one thing is told in one way.
import type { Candidate, Difference, LookWay, SecondLook, Tie, Verdict } from "../state/looks.js";
import type { TransitionFields } from "./event-data.js";
import type { RecordedEvent } from "./events.js";

const WAYS: Readonly<Record<LookWay, string>> = {
  identity: "by its identity",
  import_id: "by its import id",
  read: "by reading it",
  import_ids: "among the ids that a rule gives",
  read_ids: "among the ids that a rule gives",
  list: "in the provider's list",
  name: "by its name, as a guess",
};

/** "looked" or "looks", with the way if one is known. */
export const withWay = (verb: string, way: LookWay | undefined): string => (way ? `${verb} ${WAYS[way]}` : verb);

export const TIE_WORDS: Readonly<Record<Tie, string>> = {
  name: "its unique name",
  tags: "its tags",
  parent: "a parent that is in the state",
  stamp: "the time in its generated name",
  put: "being just what the create would leave",
};

const VERDICTS: Readonly<Record<Verdict, string>> = {
  taken: "a new object is tied to the create",
  absent: "nothing is there that could be its object",
  not_ready: "its object is there, and is still being set up",
  never_ready: "its object is there, but an hour after the create it is not ready",
  earlier: "the object that fits was there before the create, so it may be someone else's",
  in_state: "the object with its name is in the state, under another address",
  several: "more objects fit than there are creates to explain them",
  untied: "a new object fits, but no unique name, tags or parent tie it to this create",
  unfit: "a new object is there, but it differs from the plan as no half-made one would",
  no_first_look: "no look before the create shows that what is there now is new",
  elsewhere: "the provider now works in another account, or under another configuration",
  only_offered: "that way is not sure enough to take an object, or to show that there is none",
  address_taken: "another object has taken the create's address since",
  look_failed: "the look failed",
  no_way: "has no way to look for such an object",
};

/** What a look after a create has shown, as a clause. */
function describeVerdict({ verdict, tie, error }: SecondLook): string {
  const isTied = verdict === "taken" && tie !== undefined;
  return `${VERDICTS[verdict]}${isTied ? ` by ${TIE_WORDS[tie]}` : ""}${error ? ` (${error})` : ""}`;
}

/** Like `describeFirstLook`, it lacks its subject, which is cairn. */
export const describeLook = (look: SecondLook): string =>
  look.verdict === "no_way" ? describeVerdict(look) : `${withWay("looked", look.way)}: ${describeVerdict(look)}`;

export function describeFirstLook({ way, seen, error }: TransitionFields["firstLook"]): string {
  const there = seen === 1 ? "1 other object was" : seen ? `${seen} other objects were` : "no other object was";
  const outcome = seen === undefined ? `the look failed${error ? ` (${error})` : ""}` : `${there} there`;
  return `${withWay("looked", way)} before the create: ${outcome}`;
}

export const describeDifference = ({ attribute, planned, found, forcesReplacement }: Difference): string =>
  `${attribute} is ${found}, and was planned as ${planned}${forcesReplacement ? " (only a replacement can change it)" : ""}`;

/** A line for the object, and an indented one for each way in which it differs from the plan. */
export function candidateLines({ id, isEarlier, differences }: Partial<Candidate> & Pick<Candidate, "id">): string[] {
  const fit = differences && (differences.length === 0 ? "is as planned" : "differs from the plan");
  const traits = [isEarlier && "was there before the create", fit].filter(Boolean).join(", and ");
  return [traits ? `${id} ${traits}` : id, ...(differences ?? []).map((it) => `  ${describeDifference(it)}`)];
}

const ADOPTIONS = { look: "taken on the look's evidence", person: "adopted by a person" };
const RETRIES = {
  look: "allowed again, since the look found nothing",
  person: "allowed again by a person",
  harmless: "allowed again, since its provider's creates are harmless",
};

/** What a transition tells of a look or of recovery, if anything. Its data must have been masked. */
export function recoveryRemark({ name, data }: Pick<RecordedEvent, "name" | "data">): string | undefined {
  const { firstLook, repeated, finishing, look, settledBy, tainted, reason } = data;
  if (look) return describeLook(look);
  if (repeated) return "repeats a create that is safe to repeat";
  if (firstLook) return describeFirstLook(firstLook);
  if (finishing) return "finishes a create that was cut off";
  if (reason === "replace_because_create_cut_off") return "replaces a half-made object";
  if (!settledBy) return undefined;
  if (name !== "ADOPT" || settledBy === "harmless") return RETRIES[settledBy];
  return `${ADOPTIONS[settledBy]}${tainted ? ", to be replaced" : ""}`;
}
