import type { Viewing } from "../../history/masking/masking.js";
import type { Range } from "../../syntax/source.js";
import { textOf } from "../../syntax/source.js";
import { identical } from "../../values/identical.js";
import { stepKey } from "../../values/path.js";
import { mayHoldPlaceholder } from "../../values/placeholder.js";
import { textsIn } from "../../values/secret-texts.js";
import { deepMarks, SENSITIVE, type Value } from "../../values/value.js";
import { type AttributeChange, attributeChanges } from "../attribute-changes.js";
import { accessesIn, type Excerpt, isEdited, narrowed, shownRanges } from "./excerpt.js";
import { influenceOn, isSame, memberOf } from "./influence.js";
import { type Link, linksOf, nameWith, type ObjectLink } from "./links.js";
import { leaf, type Reason, type Source, surest } from "./reason.js";
import { shortened, sourceAt, sourceEdit } from "./source.js";
import { withSurroundings } from "./surroundings.js";

const MOST_PER_REFERENCE = 3;
const MOST_DIFFERENCES = 5;
const LONGEST_VALUE = 70;

/** Two long texts are cut around the place where they begin to differ. */
export function fromTo({ before = "null", after = "null" }: AttributeChange): string {
  let common = 0;
  if (Math.max(before.length, after.length) > LONGEST_VALUE) {
    while (common < before.length && before[common] === after[common]) common++;
  }
  const cut = (text: string): string => shortened(common > 30 ? `…${text.slice(common - 20)}` : text, LONGEST_VALUE);
  return `${cut(before)} → ${cut(after)}`;
}

export const holdsSecret = (...values: readonly (Value | undefined)[]): boolean =>
  values.some((value) => value && deepMarks(value) & SENSITIVE);

/** A placeholder differs from the secret that a later run has, although nothing has changed. */
export const isRedacted = (value: Value | undefined): boolean =>
  value !== undefined && textsIn(value).some(mayHoldPlaceholder);

/** Whether an excerpt's lines call `sensitive`. They may hold more than the part that is asked about, such as a secret. */
const marksSecret = (excerpt: Excerpt | undefined): boolean =>
  excerpt?.ranges.some((range) => /\bsensitive\s*\(/.test(textOf(range))) ?? false;

const extentOf = ({ declaration }: Link): Range[] => declaration?.extent() ?? [];

export interface Causes {
  readonly source?: Source;
  readonly because: readonly Reason[];
}

/** Follows references from a value that differs between two moments to what made it differ. */
export class Trace {
  readonly #followed = new Map<string, Reason[]>();

  constructor(
    private readonly viewing: Viewing,
    /** Why the part of an object that a link reads differs. */
    private readonly explainObject: (link: ObjectLink, difference: string, isSecret: boolean) => Reason[],
  ) {}

  /** With `isSecret` the value is sensitive, and so is all that goes into it. */
  causes(before: Excerpt | undefined, after: Excerpt | undefined, isSecret: boolean): Causes {
    const [old, written] = narrowed(before, after);
    const influence = influenceOn(old, written);
    if (influence.isNone) return { because: [] };
    // Where an edit has made no difference, the old wording tells what has.
    const now = written && old && !influence.ofEdit ? { ...written, expressions: old.expressions } : written;
    const isMereReference = [before, after].every(
      (it) => it?.expressions.every(({ kind }) => kind === "traversal") ?? true,
    );
    const isHidden = ((isSecret && !isMereReference) || [old, now].some(marksSecret)) && !this.viewing.showSensitive;
    const edited = isEdited(old, now);
    const used = new Set(old && accessesIn(old).map(({ traversal }) => textOf(traversal.range)));
    const places: Range[] = [];
    const followed = new Set<string>();
    // A reference that the edit brought in needs no other reason.
    const kept = (now ? accessesIn(now) : []).filter(({ traversal }) => used.has(textOf(traversal.range)));
    const because = (now ? influence.ofReferences(now, kept, edited) : []).flatMap((access) => {
      const name = nameWith(access.traversal.root, access.steps);
      if (!now || followed.has(name)) return [];
      followed.add(name);
      const found = this.links(old ? linksOf(old.scope, access) : [], linksOf(now.scope, access), isSecret);
      if (found.some(({ isGuess }) => !isGuess)) places.push(access.traversal.range);
      return found;
    });
    if (!edited) {
      return {
        because: withSurroundings(because, old, now),
        source: sourceAt(shownRanges(now), places, isHidden),
      };
    }
    const source = sourceEdit(shownRanges(old), shownRanges(now), isHidden);
    const deed = old && now ? "edited" : now ? "added" : "removed";
    const hasPlaceholder = [old, now].some((it) => it?.ranges.some((range) => mayHoldPlaceholder(textOf(range))));
    const edit = hasPlaceholder
      ? leaf(`it may have been ${deed}: a secret has been redacted from it`, { source, isGuess: true })
      : leaf(`it was ${deed}`, { source });
    return { because: surest([edit, ...because]) };
  }

  links(before: readonly Link[], after: readonly Link[], isSecret: boolean): Reason[] {
    const old = new Map(before.map((link) => [link.id, link]));
    const ids = new Set(after.map(({ id }) => id));
    const gone = before.flatMap((link) =>
      link.kind === "object" && !ids.has(link.id) ? { ...link, value: () => undefined } : [],
    );
    const reasons: Reason[] = [];
    for (const link of [...after, ...gone]) {
      // A module instance that is new has no past, and the keys of its call tell why.
      if (link.kind !== "object" && !old.has(link.id) && after.length > 1) continue;
      const [was, is] = [memberOf(old.get(link.id)?.value(), link.path), memberOf(link.value(), link.path)];
      if (isSame(was, is)) continue;
      if (reasons.length >= MOST_PER_REFERENCE)
        return [...reasons, leaf("and more of the kind", { isGuess: reasons.every((it) => it.isGuess) })];
      reasons.push(...this.#once(old.get(link.id), link, [was, is], isSecret || holdsSecret(was, is)));
    }
    return reasons;
  }

  /** Follows each link only once. A later use gets the same reasons, shortened. */
  #once(old: Link | undefined, link: Link, sides: Sides, isSecret: boolean): Reason[] {
    const name = nameWith(link.name, link.path);
    const key = `${name} ${link.id} ${link.kind === "expression" && link.excerpt.ranges[0]?.start} ${isSecret}`;
    const told = this.#followed.get(key);
    if (told)
      return told.map((reason) =>
        reason.because.length > 0 ? leaf(`${reason.text} (see above)`, { isGuess: reason.isGuess }) : reason,
      );
    this.#followed.set(key, []);
    const reasons = sides.some(isRedacted)
      ? [leaf(`${name} may have changed: a secret has been redacted from it`, { isGuess: true })]
      : this.#explain(old, link, name, this.#difference(sides, isSecret), isSecret);
    this.#followed.set(key, reasons);
    return reasons;
  }

  #explain(old: Link | undefined, link: Link, name: string, { text, notes }: Difference, isSecret: boolean): Reason[] {
    if (link.kind === "object") return this.explainObject(link, text, isSecret);
    const changed = { text: `${name} changed${text}`, notes };
    const redeclared = this.#declarationEdit(old, link, isSecret);
    if (link.kind === "input") return this.#input(old, link, changed, redeclared, isSecret);
    const given = this.causes(old?.kind === "expression" ? old.excerpt : undefined, link.excerpt, isSecret);
    const because = surest([...redeclared, ...given.because]);
    const source = given.because.length > 0 ? given.source : undefined;
    if (because.length === 0) return [];
    const isGuess = because.every((reason) => reason.isGuess);
    const heading = isGuess && !text && !notes ? { text: `${name} may have changed` } : changed;
    return [{ ...heading, source, because, isGuess }];
  }

  /** The edit of a type or a default, if the old declaration would have made something else of the same value. */
  #declarationEdit(old: Link | undefined, link: Link, isSecret: boolean): Reason[] {
    if (!old?.declaration || !link.declaration) return [];
    const given = link.declaration.given();
    const [was, is] = [old.declaration, link.declaration].map((it) => memberOf(it.convert(given), link.path));
    if (was && is ? identical(was, is) : was === is) return [];
    const names = link.path.map((step) => String(stepKey(step))).reverse();
    const source = sourceEdit(extentOf(old), extentOf(link), isSecret && !this.viewing.showSensitive, names);
    return source ? [leaf("its declaration was edited", { source })] : [];
  }

  #input(
    old: Link | undefined,
    link: Extract<Link, { kind: "input" }>,
    changed: Omit<Reason, "because">,
    redeclared: readonly Reason[],
    isSecret: boolean,
  ): Reason[] {
    const { variable } = link;
    if ([link, old].some((it) => it?.kind === "input" && it.value()?.kind === "unknown")) {
      const text = `${link.name} may have changed: the journal does not keep its value, which could be a secret`;
      return [leaf(text, { isGuess: true })];
    }
    const isHidden = isSecret && !this.viewing.showSensitive;
    if (old?.kind === "expression") return [{ ...changed, ...this.causes(old.excerpt, undefined, isSecret) }];
    const usesDefault = variable.default && isSame(variable.default, link.value());
    // A variable that was given another value than its old default has not changed with that default.
    const usedDefault = old?.kind === "input" && old.variable.default && isSame(old.variable.default, old.value());
    const hasNewDefault = usesDefault && usedDefault && !isSame(old.variable.default, variable.default);
    const source = hasNewDefault ? sourceEdit(extentOf(old), extentOf(link), isHidden) : undefined;
    if (source) return [{ ...changed, because: [leaf("its default was edited", { source })] }];
    if (redeclared.length > 0) return [{ ...changed, because: redeclared }];
    return [
      {
        ...changed,
        notes: [...(changed.notes ?? []), ...(usesDefault ? ["that is its default"] : [])],
        because: [],
      },
    ];
  }

  #difference([before, after]: Sides, isSecret: boolean): Difference {
    const isOpen = [before, after].some((side) => side?.kind === "unknown");
    if (isOpen || (isSecret && !this.viewing.showSensitive)) return { text: "" };
    const changes = attributeChanges(before, after, this.viewing).filter((it) => it.before !== it.after);
    const [first] = changes;
    if (first?.path === "") return { text: `: ${fromTo(first)}` };
    const notes = changes.slice(0, MOST_DIFFERENCES).map((change) => `${change.path}: ${fromTo(change)}`);
    if (changes.length > MOST_DIFFERENCES) notes.push(`and ${changes.length - MOST_DIFFERENCES} more`);
    return { text: "", notes: notes.length > 0 ? notes : undefined };
  }
}

type Sides = readonly [before: Value | undefined, after: Value | undefined];

interface Difference {
  /** `: old → new`, to end a sentence with. It is empty where the values are hidden or differ in several places. */
  readonly text: string;
  readonly notes?: readonly string[];
}
