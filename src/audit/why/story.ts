import type { JournalEvent } from "../../../journal/event.js";
import type { InstanceAddress } from "../../config/address.js";
import { formatInstance, parseInstance } from "../../config/address-text.js";
import { attempt } from "../../history/attempt.js";
import { dataOf } from "../../history/history.js";
import { formatPath, type Path } from "../../values/path.js";
import { namesResource } from "../addresses.js";
import { actionCauses } from "./action-causes.js";
import { type Episode, episodesOf, lastEdit } from "./episodes.js";
import { findings } from "./findings.js";
import { headline } from "./headline.js";
import type { Inquiry } from "./inquiry.js";
import { type Link, nameWith } from "./links.js";
import { editReason } from "./outside.js";
import { leaf, originOf, type Reason } from "./reason.js";
import { deferralText, setbacks, settlements } from "./setbacks.js";
import { argumentOf, type Comparison, declaredIn, type Subject } from "./subject.js";
import { Trace } from "./trace.js";

/** Enough for any chain that a person would read, and a bound on the time. */
const MOST_EPISODES = 12;

/** The instance that an address or a placeholder for unknown keys is about. */
const instanceOf = (address: string): InstanceAddress | undefined =>
  namesResource(address) ? attempt(() => parseInstance(address.replaceAll("[*]", ""))) : undefined;

/** Tells episodes, each with the chain of its causes. */
export class Teller {
  readonly #told = new Set<string>();

  constructor(private readonly inquiry: Inquiry) {}

  /** Further down a chain there is a `focus`: the part of its object that the link above reads. */
  tell(episode: Episode, focus?: Path): Reason {
    const { inquiry } = this;
    const text = headline(inquiry, episode);
    const subject = this.#subjectOf(episode);
    // Each argument has causes of its own, while all that a provider works out has those of the whole change.
    const isArgument =
      subject && focus?.[0] && argumentOf(declaredIn(inquiry.whilePlanning(subject.start), subject.address), focus);
    const topic = `${episode.outcome.seq} ${isArgument ? formatPath(focus) : ""}`;
    if (this.#told.has(topic)) return leaf(`${text} (see above)`);
    if (this.#told.size >= MOST_EPISODES)
      return leaf(text, { notes: ['ask "cairn why" about that to go further back'] });
    const isAskedAbout = focus === undefined;
    this.#told.add(topic);
    const troubles = setbacks(inquiry, episode, (name) => this.#about(episode, name), subject);
    // Of what held another node back, only the trouble matters.
    const causes =
      subject && (isAskedAbout || troubles.length === 0) ? [...findings(subject), ...actionCauses(subject, focus)] : [];
    const because =
      troubles.length > 0 && causes.length > 0
        ? [...troubles, { text: "the reason for the change", because: causes }]
        : [...troubles, ...causes];
    const deferral = episode.events.findLast(({ name }) => name === "DEFER");
    const waited =
      deferral && deferral !== episode.outcome ? [`it waited for a later round, since ${deferralText(deferral)}`] : [];
    return { text, because, notes: [...waited, ...settlements(inquiry, episode)] };
  }

  /** The same, with who did it if that was in another run than the one at hand. */
  #tellWithin({ events }: Pick<Episode, "events">, episode: Episode, focus: Path = []): Reason {
    const reason = this.tell(episode, focus);
    const { run, time } = episode.outcome;
    if (events.some((event) => event.run === run)) return reason;
    return { ...reason, notes: [...originOf(this.inquiry.history.run(run), time), ...(reason.notes ?? [])] };
  }

  /** The last episode of an address that could have had a part in these events. */
  #episodeBefore({ events }: Pick<Episode, "events">, address: string): Episode | undefined {
    const { history, until } = this.inquiry;
    const run = history.run(events.at(-1)?.run ?? "");
    for (const episode of episodesOf(history, address, Math.min(until, run.lastSeq))) {
      if (episode.outcome.run !== run.id && !history.run(episode.outcome.run).mainLine) continue;
      // A later run may have settled a doubt that this one left open.
      const later = history.journal.last({ address, after: run.lastSeq, until, mainLine: true });
      return later ? { ...episode, isLatest: false } : episode;
    }
    return undefined;
  }

  /** What happened to a node, an instance or a whole block that another episode names. */
  #about(context: Episode, name: string): Reason[] {
    const address = name.replace(/ \((old|doubt|deposed \w+)\)/g, "");
    const addresses = this.inquiry.history.journal.addressesWithin(address);
    const episodes = addresses.slice(0, MOST_EPISODES).flatMap((each) => this.#episodeBefore(context, each) ?? []);
    const latest = episodes.toSorted((a, b) => b.outcome.seq - a.outcome.seq)[0];
    return latest ? [this.#tellWithin(context, latest)] : [];
  }

  #subjectOf(episode: Episode): Subject | undefined {
    const { inquiry } = this;
    const address = instanceOf(episode.address);
    const start = episode.plan ?? episode.events.findLast((event) => dataOf(event).drifted) ?? episode.outcome;
    if (!address) return undefined;
    const source = instanceOf(episode.facts.movedFrom ?? episode.address) ?? address;
    const agreement = inquiry.lastAgreement(formatInstance(source), start);
    const oldAddress = (agreement?.address && instanceOf(agreement.address)) || source;
    return {
      inquiry,
      episode,
      address,
      oldAddress,
      start,
      agreement,
      compare: (event, run) => this.compare(episode, event, run),
      about: (name) => this.#about(episode, name),
      tell: (other) => this.#tellWithin(episode, other),
    };
  }

  compare(context: Pick<Episode, "events">, event: JournalEvent, earlierRun: string | undefined): Comparison {
    const { inquiry } = this;
    const old =
      (earlierRun === undefined ? undefined : inquiry.leftBy(earlierRun, event)) ?? inquiry.beforePlanning(event);
    const trace = new Trace(inquiry.viewing, (...found) => this.#objectCauses(context, comparison, ...found));
    const comparison: Comparison = { old, now: inquiry.whilePlanning(event), trace };
    return comparison;
  }

  #objectCauses(
    context: Pick<Episode, "events">,
    { old, now, trace }: Comparison,
    link: Extract<Link, { kind: "object" }>,
    difference: string,
    isSecret: boolean,
  ): Reason[] {
    const { history } = this.inquiry;
    const since = old?.place.moment.seq ?? 0;
    const episode = this.#episodeBefore(context, link.name);
    const edit = lastEdit(history, link.name, Math.max(since, episode?.outcome.seq ?? 0), now?.place.moment.seq ?? 0);
    if (edit && link.address.mode === "managed") return [editReason(history, edit, link.name)];
    if (episode && episode.outcome.seq > since) return [this.#tellWithin(context, episode, link.path)];
    if (link.address.mode !== "data") return [];
    const name = nameWith(link.name, link.path);
    const { because } = trace.causes(
      argumentOf(declaredIn(old, link.address), []),
      argumentOf(declaredIn(now, link.address), []),
      isSecret,
    );
    const certain = because.filter(({ isGuess }) => !isGuess);
    if (link.value()?.kind !== "unknown")
      return [{ text: `${name} was read with another value${difference}`, because: certain }];
    const text = `${name} may have been read with another value: a plan that is not applied keeps none`;
    return [{ text, because: certain, isGuess: certain.length === 0 }];
  }
}
