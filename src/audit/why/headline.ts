import { hasTag } from "../../../machines/charts.js";
import type { Action } from "../../plan/plan.js";
import { isReplacement } from "../../plan/summary.js";
import { addressOfNode, isDeposedNode, isDoubtNode, parseNode } from "../../records/node-id.js";
import { type Episode, plansNothing } from "./episodes.js";
import type { Inquiry } from "./inquiry.js";

const PARTICIPLES: Record<Action | "invoke", string> = {
  invoke: "invoked",
  "no-op": "left as it was",
  create: "created",
  read: "read",
  update: "updated",
  delete: "deleted",
  "delete-create": "replaced",
  "create-delete": "replaced",
  "create-forget": "replaced, with its old object left standing",
  forget: "taken out of the state, and left standing",
};

/** Whether the episode's run was still going on at the moment that is asked about. */
export function isUnderWay({ history, until }: Inquiry, { outcome }: Episode): boolean {
  const run = history.run(outcome.run);
  return run.status === "running" || until < run.lastSeq;
}

/** What happened in an episode that planned no change. */
function quietEnd({ facts, events, outcome }: Episode, tense: string): string {
  if (facts.imported) return `${tense} imported`;
  if (facts.movedFrom) return `${tense} moved from ${facts.movedFrom}`;
  if (outcome.name === "FORGET") return "left the state once no delete needed it";
  return events.some(({ name }) => name === "DEFER")
    ? "was deferred, and has been taken up again"
    : "was in doubt, and that is settled";
}

function notDone(inquiry: Inquiry, episode: Episode, done: string): string {
  const run = inquiry.history.run(episode.outcome.run);
  if (!run.mainLine) return `would be ${done}`;
  if (isUnderWay(inquiry, episode)) return `is to be ${done}`;
  if (episode.outcome.name === "RETRY") {
    const settledBy = episode.events.findLast(({ data }) => data.settledBy)?.data.settledBy ?? "person";
    const settled = settledBy === "person" ? "its doubt has been answered" : "cairn has settled its doubt";
    return `is still to be ${done}: ${settled}, and the call may be repeated`;
  }
  return `was to be ${done}, but ${run.status === "cancelled" ? "the plan was not approved" : "the run ended before that"}`;
}

function nameOf({ address, facts, plan, oldHalf }: Episode): string {
  if (oldHalf && facts.action !== "delete") return `the old object of ${address}`;
  const deletesDeposed = plan && facts.action === "delete" && isDeposedNode(parseNode(plan.node));
  return deletesDeposed ? plan.node : addressOfNode(parseNode(address));
}

/** For a replacement that has stopped halfway: the half that is done. */
function doneHalf({ address, facts, events, outcome, oldHalf }: Episode): string {
  if (!isReplacement(facts) || oldHalf || hasTag(outcome.to, "done")) return "";
  const done = events.findLast(({ node = "", to }) => hasTag(to, "done") && !isDoubtNode(node));
  if (!done) return "";
  return done.node === address ? ", but its new object was created" : ", but its old object was destroyed";
}

/** What happened, in a sentence. */
export function headline(inquiry: Inquiry, episode: Episode): string {
  const { facts, outcome } = episode;
  const { to, name, from } = outcome;
  const done = episode.oldHalf ? "destroyed" : facts.action && PARTICIPLES[facts.action];
  const predicate = (): string => {
    if (hasTag(to, "inFlight") && isUnderWay(inquiry, episode)) return `is being ${done}`;
    if (hasTag(to, "open")) return episode.isLatest ? "is in doubt" : "was in doubt";
    if (to === "failed") return done ? `could not be ${done}` : from === "planning" ? "could not be planned" : "failed";
    if (to === "skipped") return done ? `was skipped, and so not ${done}` : "was skipped";
    if (to === "deferred") return "was deferred";
    if (!done) return quietEnd(episode, inquiry.isApproved(outcome) ? "was" : "would be");
    if (outcome.data.tainted) return `was to be ${done}, and its half-made object is to be replaced`;
    if (name === "DESTROYED" && isDoubtNode(outcome.node)) return `is still to be ${done}`;
    if (plansNothing(outcome)) return `was to be ${done}, and a later plan found nothing left to do`;
    if (to === "planned" || to === "written" || to === "reading") return notDone(inquiry, episode, done);
    if (name === "UNCHANGED" && outcome.data.action) return `was to be ${done}, but in the end needed no call`;
    return `was ${done}`;
  };
  return `${nameOf(episode)} ${predicate()}${doneHalf(episode)}`;
}
