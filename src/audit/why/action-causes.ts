import { formatInstance } from "../../config/address-text.js";
import { isReplacement } from "../../plan/summary.js";
import { isObjectNode, parseNode, withoutDoubt } from "../../records/node-id.js";
import type { Path } from "../../values/path.js";
import type { Change } from "../changes/change.js";
import { TAINTED } from "../changes/edits.js";
import { attributeCauses, focusedCauses } from "./attribute-causes.js";
import { attemptBefore } from "./episodes.js";
import type { Excerpt } from "./excerpt.js";
import { creationCauses, deletionCauses, keepingCauses } from "./existence-causes.js";
import { changeReason, changesSince } from "./outside.js";
import { readReason } from "./read-causes.js";
import { leaf, type Reason } from "./reason.js";
import type { RecordedScope } from "./recorded-scope.js";
import { declaredIn, type EpisodeSubject } from "./subject.js";

function triggerReason(subject: EpisodeSubject): Reason {
  const { old, now, trace } = subject.compare(subject.start, undefined);
  const triggersIn = (root: RecordedScope | undefined): Excerpt | undefined => {
    const declared = declaredIn(root, subject.address);
    const expressions = declared?.resource.replaceTriggeredBy ?? [];
    return declared && { scope: declared.scope, expressions, ranges: expressions.map(({ range }) => range), path: [] };
  };
  return {
    text: "replace_triggered_by names something that changed",
    ...trace.causes(triggersIn(old), triggersIn(now), false),
  };
}

function taintReason(subject: EpisodeSubject): Reason {
  const isTainting = ({ notes }: Change): boolean => notes.includes(TAINTED);
  const edits = changesSince(subject).filter(isTainting).slice(0, 1).map(changeReason);
  const earlier = edits.length > 0 ? undefined : attemptBefore(subject.inquiry.history, subject.episode);
  return { text: "its object was marked as tainted", because: earlier ? [subject.explain(earlier)] : edits };
}

function replacementCauses(subject: EpisodeSubject): Reason[] {
  const { reason, triggeredBy, container } = subject.episode.facts;
  switch (reason) {
    case "replace_by_request":
      return [leaf("-replace asked for it")];
    case "replace_because_container_replaced":
      return [
        {
          text: "its container was replaced, which takes it along",
          because: subject.about(triggeredBy ?? container ?? ""),
        },
      ];
    case "replace_because_tainted":
      return [taintReason(subject)];
    case "replace_because_create_cut_off":
      return [leaf("its create was cut off, and the object that was adopted was marked for replacement")];
    case "replace_by_triggers":
      return [triggerReason(subject)];
    default:
      return attributeCauses(subject);
  }
}

/** An adopted object has never matched its configuration, so its differences have no history to trace. */
function updateCauses(subject: EpisodeSubject): Reason[] {
  const causes = attributeCauses(subject);
  if (!subject.episode.events.some(({ data }) => data.finishing)) return causes;
  return [{ text: "its create was cut off", because: causes.map((cause) => ({ ...cause, because: [] })) }];
}

/** How a delete was made, where that is not by a call to the provider as it is configured. */
function deleteRoute({ episode, about }: EpisodeSubject): Reason[] {
  const container = episode.events.map((event) => event.data.container).findLast(Boolean);
  const object = episode.facts.action === "delete" ? "it" : "the old object";
  if (container)
    return [{ text: `${object} went with its container ${container}, and needed no call`, because: about(container) }];
  const source = episode.events.map((event) => event.data.configuredFrom).findLast(Boolean);
  const call = episode.facts.action === "delete" ? "its delete" : "the old object's delete";
  return source ? [leaf(`${call} went through its provider as configured from ${source} before that run`)] : [];
}

/** One cause for each time that the episode's plan asked for the action. */
function invocationCauses({ episode, about }: EpisodeSubject): Reason[] {
  const nodes = new Set(episode.events.flatMap(({ node }) => (node ? withoutDoubt(node) : [])));
  return [...nodes].map((node) => {
    const id = parseNode(node);
    const occasion = isObjectNode(id) ? id.occasion : undefined;
    if (!occasion) return leaf("-invoke asked for it");
    const caller = formatInstance(occasion.caller.address);
    if (occasion.event === "invoke") return leaf(`-invoke asked for it, with ${caller} as its caller`);
    return { text: `an action_trigger of ${caller} names it for ${occasion.event}`, because: about(caller) };
  });
}

/** Why the plan chose its action. `focus` is the part of the object that something else reads. */
export function actionCauses(subject: EpisodeSubject, focus?: Path): Reason[] {
  const { action } = subject.episode.facts;
  const isRewrite = action === "update" || isReplacement({ action });
  // An object that is made again gets the arguments of today, which have causes of their own.
  const isRemade = action === "create" && subject.agreement !== undefined;
  const focused = isRewrite || isRemade ? focusedCauses(subject, focus) : [];
  if (focused.length > 0) return focused;
  switch (action) {
    case "create":
      return creationCauses(subject);
    case "update":
      return updateCauses(subject);
    case "delete":
      return [...deletionCauses(subject), ...deleteRoute(subject)];
    case "forget":
      return [...deletionCauses(subject), ...keepingCauses(subject)];
    case "delete-create":
    case "create-delete":
      return [...replacementCauses(subject), ...deleteRoute(subject)];
    case "create-forget":
      return [...replacementCauses(subject), ...keepingCauses(subject)];
    case "read":
      return [readReason(subject)];
    case "invoke":
      return invocationCauses(subject);
    default:
      return [];
  }
}
