/** The first gap rests on few answers, since calls are being refused meanwhile. */
const FIRST_ANSWERS = 8;
/** A gap is tried on this many answers before it is judged. */
const TRIAL_ANSWERS = 12;
/** Calls start this much further apart than the service has answered them. */
const MARGIN = 1.15;
const LONGEST_GAP_MILLISECONDS = 1000;
/** Each answer shortens the gap by this share, and by more the longer no call has been late. */
const RECOVERY = 0.004;
/** A call this old has lost several tries. It sleeps ever longer unless the gap leaves room for its next. */
const STARVING_MILLISECONDS = 2500;
/** If more of the spaced calls than this are late, they have reasons of their own. */
const SHARE_TO_GIVE_UP = 0.15;
const LATE_BY_CHANCE = 8;
/** Time in which nothing is sent would make the service look slower than it is. */
const IDLE_MILLISECONDS = 5000;

/**
 * Starts calls of one kind no faster than their service answers them. It is for a provider that is refused, sleeps and
 * tries again by itself, so that only lateness tells of the limit.
 */
export class Spacing {
  #gap = 0;
  #lastStart = -Infinity;
  /** Since the service reached its limit. Its answers show what that limit is. */
  #measured: { readonly began: number; answers: number } | undefined;
  /** Since the gap was last set. */
  #trial = { began: 0, answers: 0 };
  readonly #spaced = { since: Infinity, answers: 0, late: 0 };
  #hasGivenUp = false;

  get opensAt(): number {
    return this.#hasGivenUp ? 0 : this.#lastStart + this.#gap;
  }

  sent(now: number): void {
    if (now - this.#lastStart > IDLE_MILLISECONDS) {
      this.#measured = undefined;
      this.#gap = 0;
    }
    this.#lastStart = now;
  }

  /** Hears that many calls are late. */
  begin(now: number): void {
    this.#measured ??= { began: now, answers: 0 };
  }

  /** `lateSince` is when the newest of the calls that are late now was sent. */
  answered(sentAt: number, isLate: boolean, lateSince: number | undefined, now: number): void {
    const [measured, trial, spaced] = [this.#measured, this.#trial, this.#spaced];
    if (!measured) return;
    measured.answers++;
    trial.answers++;
    if (sentAt >= spaced.since) {
      spaced.answers++;
      if (isLate) spaced.late++;
      if (spaced.late > SHARE_TO_GIVE_UP * spaced.answers + LATE_BY_CHANCE) this.#hasGivenUp = true;
    }
    const isOneStarving = now - (lateSince ?? now) >= STARVING_MILLISECONDS;
    if (!isOneStarving) this.#gap /= 1 + RECOVERY * Math.max(1, trial.answers / TRIAL_ANSWERS);
    const hasFailedTrial = trial.answers >= TRIAL_ANSWERS && lateSince !== undefined && lateSince >= trial.began;
    if (this.#gap ? !hasFailedTrial : measured.answers < FIRST_ANSWERS) return;
    this.#gap = Math.min((MARGIN * (now - measured.began)) / measured.answers, LONGEST_GAP_MILLISECONDS);
    this.#trial = { began: now, answers: 0 };
    spaced.since = Math.min(spaced.since, now);
  }
}
