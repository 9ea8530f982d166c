import { sleep } from "../../../journal/clock.js";
import { formatProvider } from "../../config/address-text.js";
import { lastEvent } from "../../records/events.js";
import type { SecondLook } from "../../state/looks.js";
import { type Doubt, objectKey } from "../../state/object.js";
import { isPut } from "../../state/prospect.js";
import { groupBy } from "../../values/group-by.js";
import { type Decision, decide, type Inquiry } from "../looking/evidence.js";
import { holderOf } from "../looking/holders.js";
import { LookAccess } from "../looking/look-access.js";
import { lookupFor } from "../looking/lookup.js";
import { SharedAnswers } from "../looking/shared-answers.js";
import { isSettingOfParent, parentHandles } from "../looking/ties.js";
import { wantedBy } from "../looking/wanted.js";
import { accessTo, providerOf } from "../resources/stored-objects.js";
import type { CommandContext } from "../walk/command-context.js";
import type { Walk } from "../walk/walk.js";
import { cutOffWarning, lacksSecret, take } from "./adoption.js";
import { asResult, type FoundObject, inquire, type SoughtCreate } from "./candidates.js";
import { allowRetry, jobFor, type RecoveringRun, recalled } from "./doubt-jobs.js";
import type { ProviderJob } from "./provider-jobs.js";

const SHOWS_WITHIN_MILLISECONDS = 10_000;
const READINESS_PAUSE_MILLISECONDS = 15_000;
const READINESS_PATIENCE_MILLISECONDS = 60 * 60_000;
const MOST_OFFERED = 10;

export interface LookTerms {
  /** Whether a doubt ends where its object is not there. */
  readonly settlesAbsent: (doubt: Doubt) => boolean;
  readonly awaitsReadiness: boolean;
  readonly destroysAll?: boolean;
}

/** The look after a kill, for the doubts of one type and provider. They are weighed together, since they may be twins. */
class GroupLook {
  #sought: SoughtCreate[] = [];
  readonly #errors = new Map<SoughtCreate, string>();

  constructor(
    private readonly walk: Walk,
    private readonly run: RecoveringRun,
    private readonly terms: LookTerms,
  ) {}

  async settle(doubts: readonly Doubt[]): Promise<void> {
    this.#sought = doubts.flatMap(
      (doubt) => this.#prepare({ ...doubt, endedBy: doubt.endedBy ?? this.run.began }) ?? [],
    );
    // A name that is there needs no wait. Among look-alikes, the right one may be the last to show.
    if (this.#lateness() > 0 && this.#sought.every(({ lookup }) => lookup.isUnique))
      await this.#look({ isEarly: true });
    await this.#wait("late", this.#lateness());
    while (this.#sought.length > 0 && !this.walk.runner.isStopping) {
      await this.#look({ isEarly: false });
      await this.#wait("not_ready", READINESS_PAUSE_MILLISECONDS);
    }
  }

  #prepare(doubt: Doubt): SoughtCreate | undefined {
    const access = new LookAccess(accessTo(this.walk, doubt));
    try {
      const wanted = wantedBy(doubt, access.schema);
      const lookup = wanted && lookupFor(access, wanted);
      if (wanted && lookup?.way) return { doubt, access, wanted, lookup, destroysAll: this.terms.destroysAll };
      this.#record(doubt, { verdict: "no_way", candidates: [], idForm: lookup?.rule?.idForm });
    } catch (caught) {
      this.#record(doubt, { verdict: "look_failed", candidates: [], error: access.describe(caught) });
    }
    return undefined;
  }

  /** How long it is until every object that these creates have made must show. A mere offer is not worth a wait. */
  #lateness(): number {
    const { clock, options } = this.walk.context;
    const waits = this.#sought.map(({ doubt, lookup }) => {
      if (lookup.isOfferOnly) return 0;
      const within = options.lookAgainMilliseconds ?? lookup.rule?.showsWithinMilliseconds ?? SHOWS_WITHIN_MILLISECONDS;
      // Nobody knows when a run was killed. A rule's minutes count from its last event, so that a late resume is spared them.
      const lastSign = lastEvent(this.run.journal, { run: doubt.run })?.time ?? doubt.time;
      const least = options.lookAgainMilliseconds ?? Math.min(within, SHOWS_WITHIN_MILLISECONDS);
      const shownBy = Math.max((doubt.endedBy ?? 0) + least, lastSign + within);
      // The times may be those of another machine, whose clock runs ahead.
      return Math.min(within, shownBy - clock.now());
    });
    return Math.max(0, ...waits);
  }

  async #wait(reason: "late" | "not_ready", milliseconds: number): Promise<void> {
    const { clock, options } = this.walk.context;
    if (this.#sought.length === 0 || milliseconds <= 0) return;
    options.onLookWait?.(
      this.#sought.map(({ doubt }) => objectKey(doubt)),
      reason,
      milliseconds,
    );
    await sleep(clock, milliseconds, options.signal);
  }

  /** Leaves in `#sought` the creates that need another look. */
  async #look({ isEarly }: { readonly isEarly: boolean }): Promise<void> {
    const shared = new SharedAnswers(this.walk.context.clock, Number.POSITIVE_INFINITY);
    this.#errors.clear();
    const all = this.#sought;
    const inquiries = await Promise.all(all.map((sought) => this.#inquire(sought, shared)));
    // A look that an interruption has cut short is no finding. The next run makes it again.
    if (this.walk.runner.isStopping && this.#errors.size > 0) return;
    const decisions = decide(inquiries);
    this.#sought = all.filter((sought, index) => {
      const decision = decisions[index];
      if (!decision || (isEarly && decision.verdict !== "taken")) return true;
      return !this.#conclude(sought, decision, isEarly || this.terms.awaitsReadiness);
    });
  }

  async #inquire(sought: SoughtCreate, shared: SharedAnswers): Promise<Inquiry<FoundObject>> {
    const { doubt } = sought;
    const isRepeatedByKey = doubt.repeatable && !isPut(doubt) && !this.terms.settlesAbsent(doubt);
    try {
      return { ...(await inquire(this.run, sought, shared)), isRepeatedByKey };
    } catch (caught) {
      this.#errors.set(sought, sought.access.describe(caught));
      return { suspects: [], blindness: "look_failed" };
    }
  }

  /** Acts on a decision. False where the object is still being set up, and is to be waited for. */
  #conclude(sought: SoughtCreate, { verdict, suspects }: Decision<FoundObject>, mayWait: boolean): boolean {
    const { doubt, access, lookup } = sought;
    const candidates = suspects.slice(0, MOST_OFFERED).map(({ candidate }) => candidate);
    const look = { way: lookup.way, verdict, candidates, error: this.#errors.get(sought), idForm: lookup.rule?.idForm };
    const [found] = suspects;
    if (verdict !== "taken" || !found) {
      const isAbsent = verdict === "absent" || (verdict === "earlier" && this.#isSettingOfParent(sought));
      // The run that made the create has told of its object, which a list may have missed.
      const isBelied = isAbsent && !lookup.isUnique && reportedId(doubt) !== undefined;
      this.#record(doubt, isAbsent ? { ...look, candidates: [], verdict: isBelied ? "only_offered" : "absent" } : look);
      if (isAbsent && !isBelied && this.terms.settlesAbsent(doubt)) allowRetry(this.run, doubt, "look");
      return true;
    }
    try {
      const isReady = found.judge("ready") !== false;
      const isOverdue = this.walk.context.clock.now() - (doubt.endedBy ?? 0) > READINESS_PATIENCE_MILLISECONDS;
      if (!isReady && mayWait && !isOverdue) return false;
      const unready = isOverdue ? "never_ready" : "not_ready";
      // A doubt under another configuration of the provider may have taken it meanwhile.
      const isHeld = holderOf(this.run.state, asResult(access, doubt, found.comparison.reading)) !== undefined;
      const mustReplace = found.judge("replace") ?? lacksSecret(doubt, found.comparison.reading);
      this.#record(doubt, { ...look, tie: found.tie, verdict: isHeld ? "several" : isReady ? "taken" : unready });
      if (isReady && !isHeld) this.#take(sought, found, mustReplace);
    } catch (caught) {
      this.#record(doubt, { ...look, verdict: "look_failed", error: access.describe(caught) });
    }
    return true;
  }

  /** Such a setting is there from its parent's first moment, so that it was there before says nothing. */
  #isSettingOfParent({ access, doubt, wanted, lookup }: SoughtCreate): boolean {
    const identity = lookup.way === "identity" ? wanted.identity : undefined;
    return identity !== undefined && isSettingOfParent(access, identity, parentHandles(access, this.run.state, doubt));
  }

  #take({ access, doubt, lookup }: SoughtCreate, { comparison }: FoundObject, mustReplace: boolean): void {
    take(this.run, access, doubt, comparison.reading, { adopted: "found", tainted: mustReplace });
    if (!lookup.rule && !mustReplace && !this.terms.destroysAll)
      this.walk.diagnostics.add([cutOffWarning(doubt, "unknown")]);
  }

  #record(doubt: Doubt, look: SecondLook): void {
    const [only, ...more] = look.candidates;
    const foundId = reportedId(doubt) ?? (more.length === 0 ? only?.id : undefined);
    recalled(this.run.actors, doubt).send("FOUND", {
      data: { id: foundId, look },
      effects: [{ kind: "doubt", doubt: { ...doubt, secondLook: look, foundId } }],
    });
  }
}

/** An id that is on offer for another reason than a look, such as that the create's own run has seen it. */
function reportedId({ foundId, secondLook }: Doubt): string | undefined {
  return secondLook?.candidates.some(({ id }) => id === foundId) ? undefined : foundId;
}

/** The jobs that look for the objects of these creates, and take those that the evidence allows. */
export function secondLookJobs(
  context: CommandContext,
  run: RecoveringRun,
  doubts: readonly Doubt[],
  terms: LookTerms,
): ProviderJob[] {
  const sought = context.options.look === false ? [] : doubts.filter(({ planned }) => planned !== undefined);
  const groups = groupBy(sought, (doubt) => `${formatProvider(providerOf(context, doubt))} ${doubt.address.type}`);
  return [...groups.values()].flatMap(([first, ...others]) =>
    first ? jobFor(first, ({ walk }) => new GroupLook(walk, run, terms).settle([first, ...others])) : [],
  );
}
