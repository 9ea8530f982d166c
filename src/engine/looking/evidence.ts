// Decides, from what the looks have found, which object is whose. It is pure, and sees all the doubts of one type.
import type { Tie, Verdict } from "../../state/looks.js";

/** An object, as it stands to one doubt. */
export interface Suspect {
  /** The same for one real object, whichever doubt has found it. */
  readonly object: string;
  readonly isEarlier: boolean;
  readonly tie?: Tie;
  /** A half-made result of the create could be like this. */
  readonly fits: boolean;
  /** It has values or tags of its own, so it is less likely the result than one that has none. */
  readonly departs: boolean;
  readonly agreements: number;
  readonly differences: number;
}

export interface Inquiry<Found extends Suspect> {
  /** Those that are neither in the state nor certainly somebody else's. */
  readonly suspects: readonly Found[];
  /** Why nothing may be taken for it, whatever is found. */
  readonly distrust?: Verdict;
  /** Why finding nothing proves nothing. */
  readonly blindness?: Verdict;
  /** Unless an object is taken for it, its create is repeated with its key, which gives back the very object it made. */
  readonly isRepeatedByKey?: boolean;
}

export interface Decision<Found extends Suspect> {
  readonly verdict: Verdict;
  /** With "taken", that one. */
  readonly suspects: readonly Found[];
}

const mayTake = ({ distrust }: Inquiry<Suspect>, { tie, fits }: Suspect): boolean =>
  !distrust && fits && tie !== undefined;

/** Gives each new object to the doubt that it is most like, and each doubt at most one. */
function claimsOf<Found extends Suspect>(inquiries: readonly Inquiry<Found>[]): Map<Inquiry<Found>, Found> {
  const pairs = inquiries.flatMap((inquiry) => {
    const fresh = inquiry.suspects.filter(({ isEarlier }) => !isEarlier);
    return fresh.map((suspect) => ({ inquiry, suspect, sure: mayTake(inquiry, suspect), choices: fresh.length }));
  });
  pairs.sort(
    (a, b) =>
      Number(b.suspect.tie === "name") - Number(a.suspect.tie === "name") ||
      b.suspect.agreements - a.suspect.agreements ||
      Number(b.sure) - Number(a.sure) ||
      a.suspect.differences - b.suspect.differences ||
      // A twin that began later has seen the others' objects in its first look, so it chooses first.
      a.choices - b.choices,
  );
  const claims = new Map<Inquiry<Found>, Found>();
  const claimed = new Set<string>();
  for (const { inquiry, suspect } of pairs) {
    if (claims.has(inquiry) || claimed.has(suspect.object)) continue;
    claims.set(inquiry, suspect);
    claimed.add(suspect.object);
  }
  return claims;
}

/** Whether an object that nobody has claimed could as well be the result as the claimed one. */
const rivals = (other: Suspect, claim: Suspect): boolean =>
  !other.isEarlier &&
  (claim.tie === "name" ? other.tie === "name" : other.fits && (other.tie !== undefined || !other.departs));

function verdictOn(inquiry: Inquiry<Suspect>, open: readonly Suspect[]): Verdict {
  const [only, ...more] = open.filter(({ isEarlier }) => !isEarlier);
  if (open.length === 0) return inquiry.blindness ?? "absent";
  if (inquiry.distrust) return inquiry.distrust;
  if (!only) return "earlier";
  if (more.length > 0 || mayTake(inquiry, only)) return "several";
  return only.fits ? "untied" : "unfit";
}

/** One decision for each inquiry, in order. */
export function decide<Found extends Suspect>(inquiries: readonly Inquiry<Found>[]): Decision<Found>[] {
  const claims = claimsOf(inquiries);
  // A doubt whose look has failed may be the owner of any object that has no name of its own.
  const isAnyBlind = inquiries.some(({ blindness }) => blindness === "look_failed");
  const taken = new Map(
    [...claims].filter(([inquiry, it]) => mayTake(inquiry, it) && (it.tie === "name" || !isAnyBlind)),
  );
  const untaken = ({ suspects }: Inquiry<Found>): Found[] => {
    const objects = new Set([...taken.values()].map(({ object }) => object));
    return suspects.filter(({ object }) => !objects.has(object));
  };
  const mayComeBack = ({ object }: Found): boolean =>
    inquiries.some(
      (other) =>
        other.isRepeatedByKey &&
        !taken.has(other) &&
        other.suspects.some((it) => it.object === object && it.fits && !it.isEarlier),
    );
  // A claim that is given up leaves its object as a rival to the others, so this goes on until nothing changes.
  for (let size = -1; size !== taken.size; ) {
    size = taken.size;
    for (const [inquiry, claim] of taken)
      if (mayComeBack(claim) || untaken(inquiry).some((other) => rivals(other, claim))) taken.delete(inquiry);
  }
  return inquiries.map((inquiry) => {
    const claim = taken.get(inquiry);
    if (claim) return { verdict: "taken", suspects: [claim] };
    const open = untaken(inquiry).filter(
      ({ isEarlier, tie, fits }) => !isEarlier || tie === "name" || (fits && tie !== undefined),
    );
    return { verdict: verdictOn(inquiry, open), suspects: open };
  });
}
