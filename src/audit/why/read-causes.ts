import { formatResourceName } from "../../config/address-text.js";
import { parseReference } from "../../config/reference.js";
import { attempt } from "../../history/attempt.js";
import { readEvents } from "../../records/events.js";
import { accessesIn } from "./excerpt.js";
import { roundAround } from "./moment.js";
import type { Reason } from "./reason.js";
import { argumentOf, type Declared, declaredIn, type EpisodeSubject } from "./subject.js";

const MOST_PENDING = 3;

/** The blocks and modules that a data source names, and those that the calls around it depend on. */
function awaited(declared: Declared): string[] {
  const { resource, scope } = declared;
  const whole = argumentOf(declared, []);
  const referred = (whole ? accessesIn(whole) : []).map(({ traversal }) => traversal);
  const sites = [{ scope, traversals: [...resource.dependsOn, ...referred] }];
  for (let { instance } = scope; instance.caller; { instance } = instance.caller) {
    sites.push({ scope: instance.caller, traversals: [...(instance.node.call?.dependsOn ?? [])] });
  }
  return sites.flatMap(({ scope: { prefix }, traversals }) =>
    traversals.flatMap((traversal) => {
      const reference = attempt(() => parseReference(traversal));
      if (reference?.kind === "resource") return prefix + formatResourceName(reference.resource);
      return reference?.kind === "module" && !referred.includes(traversal) ? `${prefix}module.${reference.name}` : [];
    }),
  );
}

/** The changes, in the same plan, to the blocks and modules that a data source waits for. */
function pendingChanges({ inquiry: { history }, start, about }: EpisodeSubject, declared: Declared): Reason[] {
  const { run, after, until } = roundAround(history, start);
  const changing = [...new Set(awaited(declared))].flatMap((within) =>
    [...readEvents(history.journal, { within, run, after, until })].flatMap(({ address, to, values }) =>
      address && to === "planned" && values ? address : [],
    ),
  );
  return [...new Set(changing)].slice(0, MOST_PENDING).flatMap(about);
}

export function readReason(subject: EpisodeSubject): Reason {
  const { old, now, trace } = subject.compare(subject.start, undefined);
  const isUnknown = subject.episode.facts.reason === "read_because_config_unknown";
  const why = isUnknown ? "its arguments were not all known" : "it depends on something that had a change pending";
  const [before, after] = [old, now].map((root) => declaredIn(root, subject.address));
  const because =
    after && !isUnknown
      ? pendingChanges(subject, after)
      : trace.causes(argumentOf(before, []), argumentOf(after, []), false).because.filter(({ isGuess }) => !isGuess);
  return { text: `the read waited for the apply, since ${why}`, because };
}
