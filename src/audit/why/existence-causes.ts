import type { InstanceAddress, InstanceKey } from "../../config/address.js";
import { formatResourceName } from "../../config/address-text.js";
import type { DeclaredAt, Repetition } from "../../config/module.js";
import { removalOf } from "../../graph/removals.js";
import { utcText } from "../../history/outside.js";
import { lastEvent, type RecordedEvent } from "../../records/events.js";
import { isDeposedNode, parseNode } from "../../records/node-id.js";
import type { Change } from "../changes/change.js";
import { type Episode, episodesBefore } from "./episodes.js";
import { shownRanges } from "./excerpt.js";
import { repetitionLink } from "./links.js";
import { changeReason, changesSince, vanishingReason } from "./outside.js";
import { leaf, type Reason } from "./reason.js";
import type { RecordedScope } from "./recorded-scope.js";
import { sourceAt, sourceEdit } from "./source.js";
import type { Comparison, EpisodeSubject } from "./subject.js";

/** A module call or a resource block on the way to an instance. */
interface Level {
  readonly name: string;
  readonly key: InstanceKey;
  readonly scope: RecordedScope;
  readonly block: (DeclaredAt & Repetition) | undefined;
}

function levelsOf(root: RecordedScope | undefined, address: InstanceAddress): (Level | undefined)[] {
  const calls = address.module.map(({ name, key }, depth): Level | undefined => {
    const scope = root?.descendant(address.module.slice(0, depth));
    return scope && { name: `module.${name}`, key, scope, block: scope.instance.node.module.calls.get(name) };
  });
  const scope = root?.descendant(address.module);
  const name = formatResourceName(address);
  return [...calls, scope && { name, key: address.key, scope, block: scope.instance.node.module.resources.get(name) }];
}

const repetitionOf = ({ count, forEach }: Repetition): string | undefined => (count ? "count" : forEach && "for_each");

function levelCauses({ trace }: Comparison, old: Level, now: Level): Reason[] {
  const { name, key } = now;
  if (!old.block || !now.block) {
    const source = sourceEdit(old.block ? [old.block.range] : [], now.block ? [now.block.range] : [], false);
    const text = `${now.scope.prefix}${name} was ${now.block ? "added to" : "taken out of"} the configuration`;
    return source ? [leaf(text, { source })] : [];
  }
  const [was, is] = [repetitionOf(old.block), repetitionOf(now.block)];
  const links = [repetitionLink(old.scope, old.block, name), repetitionLink(now.scope, now.block, name)] as const;
  if (was !== is) {
    const [before = [], after = []] = links.map((side) =>
      side.flatMap((it) => (it.kind === "expression" ? shownRanges(it.excerpt) : [])),
    );
    const text = `${now.scope.prefix}${name} ${is ? `now has ${is}` : `no longer has ${was}`}`;
    return [leaf(text, { source: sourceEdit(before, after, false) })];
  }
  const isKept = old.scope.keysOf(old.block).includes(key) && now.scope.keysOf(now.block).includes(key);
  return isKept ? [] : trace.links(...links, false);
}

/** What brought an instance into the configuration or took it out: the outermost block or set of keys that differs. */
export function declarationCauses(comparison: Comparison, address: InstanceAddress): Reason[] {
  const olds = levelsOf(comparison.old, address);
  for (const [depth, now] of levelsOf(comparison.now, address).entries()) {
    const old = olds[depth];
    const causes = old && now ? levelCauses(comparison, old, now) : [];
    if (causes.length > 0) return causes;
  }
  return [];
}

const modeOf = ({ inquiry }: EpisodeSubject, { run, seq }: RecordedEvent): string =>
  lastEvent(inquiry.history.journal, { run, name: "round.started", until: seq })?.data.mode ??
  // A saved plan has no round of its own.
  inquiry.history.run(run).operation;

/** The first of the runs that have been trying to create it, and what was done before those. */
function firstTry({ inquiry: { history }, episode, start }: EpisodeSubject): {
  first: RecordedEvent;
  earlier?: Episode;
} {
  let first = start;
  for (const earlier of episodesBefore(history, episode)) {
    if (!history.run(earlier.outcome.run).mainLine) continue;
    if (earlier.facts.action !== "create" || earlier.outcome.to === "applied") {
      if (earlier.isAttempt) return { first, earlier };
    } else first = earlier.plan ?? first;
  }
  return { first };
}

export function creationCauses(subject: EpisodeSubject): Reason[] {
  const { inquiry, episode, address } = subject;
  const { first, earlier } = firstTry(subject);
  const before = inquiry.runBefore(first.run);
  const comparison = subject.compare(first, before);
  const declared = before === undefined ? [] : declarationCauses(comparison, address);
  const notes =
    first.run === subject.start.run ? [] : [`an earlier run had planned it already, at ${utcText(first.time)}`];
  const isDeparture = ({ action, movedFrom }: Change): boolean =>
    action === "delete" || action === "forget" || movedFrom === episode.address;
  const found = changesSince(subject).find(isDeparture);
  // Whatever took an earlier object away is no cause, if cairn has worked on the address since.
  const departure = found && (found.seq ?? Infinity) > (earlier?.outcome.seq ?? 0) ? found : undefined;
  const certain = declared.filter(({ isGuess }) => !isGuess);
  if (certain.length > 0 || (declared.length > 0 && !departure))
    return declared.map((reason) => ({ ...reason, notes: [...(reason.notes ?? []), ...notes] }));
  if (departure) return [departure.kind === "drift" ? vanishingReason(subject, departure) : changeReason(departure)];
  if (episode.facts.drifted?.kind === "vanished" && !earlier?.events.some(({ name }) => name === "DESTROY"))
    return [leaf("its object had been deleted outside cairn")];
  if (earlier && earlier.outcome.to !== "applied") return [subject.explain(earlier)];
  const block = levelsOf(comparison.now, address).at(-1)?.block;
  return [
    leaf("it is in the configuration, and was not in the state", { notes, source: block && sourceAt([block.range]) }),
  ];
}

const DELETE_REASONS = new Map(
  Object.entries({
    delete_because_no_resource_config: "its block is not in the configuration",
    delete_because_no_module: "its module is not in the configuration",
    delete_because_wrong_repetition: "its key does not fit the way that its block repeats",
    delete_because_count_index: "its index is out of range for count",
    delete_because_each_key: "its key is not in for_each",
    delete_because_no_move_target: "it was moved to an address that is not in the configuration",
  }),
);

/** Why an object of a declared block was left standing, where it would have been deleted. */
export function keepingCauses(subject: EpisodeSubject): Reason[] {
  const { start, agreement, address, inquiry } = subject;
  const { now } = subject.compare(start, agreement?.run ?? inquiry.runBefore(start.run));
  const block = now?.instance.node.module.resources.get(formatResourceName(address));
  return block?.destroy === false ? [leaf("its block has destroy = false", { source: sourceAt([block.range]) })] : [];
}

export function deletionCauses(subject: EpisodeSubject): Reason[] {
  const { episode, start, agreement, address, inquiry } = subject;
  if (modeOf(subject, start) === "destroy") return [leaf("the run was a destroy")];
  if (start.node !== undefined && isDeposedNode(parseNode(start.node))) {
    return [leaf("it was left over from a replacement that had not finished")];
  }
  const comparison = subject.compare(start, agreement?.run ?? inquiry.runBefore(start.run));
  const removal =
    episode.facts.action === "forget" && comparison.now && removalOf(comparison.now.instance.node, address);
  if (removal)
    return [leaf("a removed block asked for that", { source: sourceAt([removal.extent], [removal.extent]) })];
  const undeclared = DELETE_REASONS.get(episode.facts.reason ?? "") ?? "it is not in the configuration";
  // An object that came from elsewhere has never fitted any configuration that the journal has.
  const isArrival = ({ address: to, action }: Change): boolean =>
    to === episode.address && (action === "create" || action === "move");
  const arrival = changesSince(subject).find(isArrival);
  const causes = arrival && agreement?.address === episode.address ? [] : declarationCauses(comparison, address);
  if (causes.length > 0) return causes;
  return [{ text: undeclared, because: arrival && arrival.kind !== "drift" ? [changeReason(arrival)] : [] }];
}
