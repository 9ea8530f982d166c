import { formatInstance } from "../../config/address-text.js";
import { effectsOf } from "../../state/history.js";
import { objectKey } from "../../state/object.js";
import { identical } from "../../values/identical.js";
import { isSecretAt } from "../../values/marks.js";
import { formatPath, type Path } from "../../values/path.js";
import { isWhollyKnown, type Value } from "../../values/value.js";
import { valueAt } from "../../values/walk.js";
import { changeAtPath, differingPaths } from "../attribute-changes.js";
import { withSecrets } from "./moment.js";
import { editSince, lastDrift, noticed, overlap } from "./outside.js";
import { leaf, type Reason, surest } from "./reason.js";
import { argumentOf, type Comparison, declaredIn, type EpisodeSubject } from "./subject.js";
import { fromTo, holdsSecret } from "./trace.js";

const MOST_ATTRIBUTES = 10;

/** An object's planned change, with the two moments whose difference led to it. */
interface Difference {
  readonly comparison: Comparison;
  readonly paths: readonly Path[];
  readonly before: Value;
  readonly planned: Value;
  /** What the write came to, if it was made. */
  readonly written?: Value;
}

function writtenValue({ inquiry: { history }, episode }: EpisodeSubject): Value | undefined {
  const event = episode.events.findLast(
    ({ name, effects }) => effects && (name === "APPLIED" || name === "WRITTEN" || name === "UNCHANGED"),
  );
  const put =
    event &&
    effectsOf(history.journal, event).find((it) => it.kind === "put" && objectKey(it.object) === episode.address);
  return put?.kind === "put" && event ? history.masking.markObject(put.object, event.seq) : undefined;
}

/** `: old → new`, unless that is a secret. */
export function differenceAt(
  { inquiry: { viewing } }: EpisodeSubject,
  before: Value | undefined,
  after: Value | undefined,
  path: Path,
): string {
  if (isSecretAt(path, before, after) && !viewing.showSensitive) return " (sensitive)";
  const change = changeAtPath(before, after, path, viewing);
  return change.before === change.after ? "" : `: ${fromTo(change)}`;
}

/** What changed the object itself since it was last as its configuration asked. */
function outsideCauses(subject: EpisodeSubject, { old }: Comparison, before: Value, path: Path): Reason[] {
  const agreed = subject.agreement && old?.instance.moment.stored(formatInstance(subject.oldAddress));
  const drift = lastDrift(
    subject,
    (found) => found.kind === "vanished" || found.paths.some((it) => overlap(it, formatPath(path))),
  );
  if (drift) {
    const text = `it had been changed outside cairn${agreed ? differenceAt(subject, agreed, before, path) : ""}`;
    return [leaf(text, { notes: [noticed(subject, drift)] })];
  }
  const [was, is] = [agreed && valueAt(agreed, path), valueAt(before, path)];
  return agreed && (was && is ? !identical(was, is) : was !== is) ? editSince(subject) : [];
}

function lastResort({ agreement, address }: EpisodeSubject, { old, now }: Comparison): Reason {
  if (!agreement) return leaf("the journal does not reach back to when this last matched the configuration");
  const [before = {}, after = {}] = [old, now].map((scope) => scope?.instance.moment.inputs.providers);
  const upgrades = Object.keys(after).filter((source) => before[source] && before[source] !== after[source]);
  const notes = upgrades.map((source) => `${source} went from ${before[source]} to ${after[source]}`);
  return leaf(`nothing that feeds it changed: the provider of ${address.type} sees a difference by itself`, { notes });
}

function differenceOf(subject: EpisodeSubject): Difference | undefined {
  const { inquiry, episode, start, agreement } = subject;
  const change = episode.plan && inquiry.history.masking.markChange(episode.plan);
  if (!change) return undefined;
  const comparison = subject.compare(start, agreement?.run);
  const stored = comparison.now?.instance.moment.stored(episode.address);
  const before = withSecrets(change.before, stored);
  const planned = withSecrets(change.after, stored, episode.facts.changedSecrets);
  return { comparison, before, planned, written: writtenValue(subject), paths: differingPaths(before, planned) };
}

const isForcing = ({ episode: { facts } }: EpisodeSubject, path: Path): boolean =>
  facts.action !== "update" && (facts.forcedBy?.some((forcing) => overlap(forcing, formatPath(path))) ?? false);

/** Whether an attribute is one that the provider computes afresh: a result of the change, and no cause of it. */
function isResult({ episode, address }: EpisodeSubject, { comparison, planned }: Difference, path: Path): boolean {
  const isOpen =
    valueAt(planned, path)?.kind === "unknown" && !episode.facts.changedSecrets?.includes(formatPath(path));
  return isOpen && argumentOf(declaredIn(comparison.now, address), path) === undefined;
}

/** Why one attribute differs. Its `because` is empty where no cause was found. */
function attributeReason(
  subject: EpisodeSubject,
  { comparison, before, planned, written }: Difference,
  path: Path,
): Reason {
  const [old, now] = [declaredIn(comparison.old, subject.oldAddress), declaredIn(comparison.now, subject.address)];
  const isSecret = isSecretAt(path, before, planned) || holdsSecret(valueAt(before, path), valueAt(planned, path));
  const current = argumentOf(now, path);
  // Where the block has no past, only what it refers to can be compared.
  const { because, source } = comparison.trace.causes(old ? argumentOf(old, path) : current, current, isSecret);
  const isSettled = isWhollyKnown(valueAt(planned, path) ?? planned);
  const outcome = isSettled || !written ? "" : differenceAt(subject, before, written, path);
  const verb = isForcing(subject, path) ? "forced the replacement" : "changed";
  const text = `${formatPath(path)} ${verb}${outcome || differenceAt(subject, before, planned, path)}`;
  return { text, source, because: surest([...outsideCauses(subject, comparison, before, path), ...because]) };
}

/** Why the arguments at `focus` differ. For whatever reads them, that matters more than what forced a replacement. */
export function focusedCauses(subject: EpisodeSubject, focus: Path = []): Reason[] {
  const difference = focus.length > 0 ? differenceOf(subject) : undefined;
  if (!difference) return [];
  return difference.paths
    .filter((path) => overlap(formatPath(path), formatPath(focus)) && !isResult(subject, difference, path))
    .slice(0, MOST_ATTRIBUTES)
    .map((path) => attributeReason(subject, difference, path))
    .filter(({ because }) => because.length > 0);
}

/** Why an object was updated, or could not be. */
export function attributeCauses(subject: EpisodeSubject): Reason[] {
  const difference = differenceOf(subject);
  if (!difference) return [];
  const { action, forcedBy } = subject.episode.facts;
  const forcing = action === "update" ? undefined : forcedBy;
  const paths = difference.paths.filter((path) =>
    forcing ? isForcing(subject, path) : !isResult(subject, difference, path),
  );
  if (paths.length === 0) {
    const nothing = "no argument differs: only what its provider works out, or what counts as sensitive";
    return [leaf(forcing ? `${forcing.join(", ")} forced the replacement` : nothing)];
  }
  const rest = paths.slice(MOST_ATTRIBUTES);
  return [
    ...paths.slice(0, MOST_ATTRIBUTES).map((path) => {
      const reason = attributeReason(subject, difference, path);
      return reason.because.length > 0 ? reason : { ...reason, because: [lastResort(subject, difference.comparison)] };
    }),
    ...(rest.length > 0 ? [leaf(`and ${rest.length} more, such as ${formatPath(rest[0] ?? [])}`)] : []),
  ];
}
