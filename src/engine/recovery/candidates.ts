import { formatProvider } from "../../config/address-text.js";
import { attributeOf } from "../../providers/shape.js";
import type { Candidate, Tie, Verdict } from "../../state/looks.js";
import { BY_IDENTITY, type Doubt, type StoredObject } from "../../state/object.js";
import { isPut } from "../../state/prospect.js";
import type { State } from "../../state/state.js";
import { fail } from "../../syntax/diagnostic.js";
import { unmarkDeep } from "../../values/construct.js";
import { deepMarks } from "../../values/value.js";
import { accountOf } from "../looking/aws.js";
import { type Comparison, compare } from "../looking/comparison.js";
import type { Inquiry, Suspect } from "../looking/evidence.js";
import { holderOf, namesIn } from "../looking/holders.js";
import type { LookAccess } from "../looking/look-access.js";
import type { Lookup, Wanted } from "../looking/lookup.js";
import { placeOf } from "../looking/place.js";
import { digestOf, Search, type Sighting } from "../looking/search.js";
import type { SharedAnswers } from "../looking/shared-answers.js";
import { parentHandles, sharesParent, tieOf } from "../looking/ties.js";
import type { ObjectAccess } from "../resources/instance.js";
import { asAdopted } from "../resources/provisioners.js";
import type { Reading } from "../resources/refresh.js";
import { idOf, toStored, withSensitivity } from "../resources/stored-values.js";
import type { RecoveringRun } from "./doubt-jobs.js";
import { formerStates, occupantOf } from "./former-objects.js";

/** Each object costs an import and a read. Of those that were there before, only the likeliest are read. */
const MOST_NEW = 200;
const MOST_EARLIER = 25;

/** One create in doubt, with the means to look for its object. */
export interface SoughtCreate {
  readonly doubt: Doubt;
  readonly access: LookAccess;
  readonly wanted: Wanted;
  readonly lookup: Lookup;
  /** The run is to destroy all that the state holds. */
  readonly destroysAll?: boolean;
}

export interface FoundObject extends Suspect {
  readonly candidate: Candidate;
  readonly comparison: Comparison;
  /** What the rule's `replace` and `ready` say of it. */
  judge(name: "replace" | "ready"): boolean | undefined;
}

/** An object that was found, as the result of a create. It gets the sensitive marks that the create was planned with. */
export function asResult(access: ObjectAccess, doubt: Doubt, found: Reading): StoredObject {
  const value = withSensitivity(access.schema.block, found.value, doubt.sensitivePaths ?? []);
  const placement = { ...doubt, provider: access.providerAddress, tainted: false, ...asAdopted(access) };
  return toStored(placement, access.schema, { ...found, value });
}

/** What a person types for an object. One whose id is missing or gives away a secret gets a word in its place. */
export function candidateId({ access, doubt, lookup }: SoughtCreate, sighting: Sighting, found: Reading): string {
  const id = idOf(withSensitivity(access.schema.block, found.value, doubt.sensitivePaths ?? []));
  return id ?? (lookup.way === "identity" ? BY_IDENTITY : `found-${digestOf(sighting.name)}`);
}

/** Those whose id or description has the planned name in it come first. */
function likeliestFirst(sightings: readonly Sighting[], { value }: Wanted): Sighting[] {
  const names = [attributeOf(value, "name"), attributeOf(attributeOf(value, "tags"), "Name")];
  const isLikely = ({ name, displayName = "" }: Sighting): boolean =>
    names.some((it) => it.kind === "string" && `${name} ${displayName}`.includes(it.value));
  return sightings.toSorted((a, b) => Number(isLikely(b)) - Number(isLikely(a)));
}

async function isElsewhere({ access, doubt }: SoughtCreate, shared: SharedAnswers): Promise<boolean> {
  const provider = formatProvider(access.providerAddress);
  if (provider !== formatProvider(doubt.provider)) return true;
  if (doubt.firstLook?.seen && doubt.firstLook.place !== placeOf(access.connection.settings)) return true;
  if (doubt.firstLook?.account === undefined) return false;
  const account = await shared.ask(provider, () => accountOf(access));
  return (
    digestOf(account ?? fail("The account is not known", "The provider did not tell it.")) !== doubt.firstLook.account
  );
}

/**
 * Nothing shows whether a put's object was there before. On a parent of this state that does not matter, if it is just
 * what the put would leave, or if the parent is to go too. No secret of the put was recorded, so none can be compared.
 */
function tieOfPut(
  { wanted, destroysAll }: SoughtCreate,
  found: Reading,
  parents: ReadonlySet<string>,
): Tie | undefined {
  if (!sharesParent(unmarkDeep(wanted.value), unmarkDeep(found.value), parents)) return undefined;
  if (destroysAll) return "parent";
  return deepMarks(wanted.value) ? undefined : "put";
}

/** Looks for one create's object, and weighs all that it finds. It throws where the look fails. */
export async function inquire(
  run: RecoveringRun,
  sought: SoughtCreate,
  shared: SharedAnswers,
): Promise<Inquiry<FoundObject>> {
  const { doubt, access, wanted, lookup } = sought;
  if (await isElsewhere(sought, shared)) return { suspects: [], blindness: "elsewhere" };
  const search = new Search(access, lookup, wanted, shared);
  const { query, sightings } = await search.run();
  const former = lookup.isUnique || sightings.length === 0 ? [] : formerStates(run, doubt);
  const seen = former && doubt.firstLook?.query === query ? doubt.firstLook.seen : undefined;
  const states: State[] = [run.state, ...(former ?? [])];
  const held = lookup.isUnique ? [] : states.map((state) => namesIn(state, doubt.address.type));
  const unheld = likeliestFirst(sightings, wanted).filter(({ name }) => !held.some((names) => names.has(name)));
  const earlier = new Set(unheld.filter(({ name }) => seen?.includes(digestOf(name))));
  const fresh = unheld.filter((sighting) => !earlier.has(sighting));
  const parents = parentHandles(access, run.state, doubt);

  let isNameHeld = false;
  const suspects: FoundObject[] = [];
  for (const sighting of [...fresh.slice(0, MOST_NEW), ...[...earlier].slice(0, MOST_EARLIER)]) {
    const found = await sighting.read();
    if (!found) continue;
    const object = asResult(access, doubt, found);
    if (states.some((state) => holderOf(state, object))) {
      isNameHeld ||= lookup.isUnique;
      continue;
    }
    const comparison = await compare(access, wanted.value, found);
    const { contradicts, needsReplacement, conflicting, tags, differences, agreements } = comparison;
    const tie = tieOf(
      access,
      { planned: wanted.value, found: found.value, isUnique: lookup.isUnique, parents, time: doubt.time },
      comparison,
    );
    if (contradicts && tie !== "name") continue;
    // What else is there is a default or is from before, or at worst half of the put, which the next one completes.
    if (isPut(doubt) && differences.length > 0 && !sought.destroysAll) continue;
    const isEarlier = earlier.has(sighting);
    const isLabelledByOthers = tags.areForeign && !tags.areComplete;
    suspects.push({
      object: object.identity?.json ?? `${idOf(found.value) ?? ""} ${sighting.name}`,
      isEarlier,
      tie: isPut(doubt) ? tieOfPut(sought, found, parents) : tie,
      fits: !contradicts && !needsReplacement && !isLabelledByOthers,
      departs: conflicting.length > 0 || tags.areForeign,
      agreements,
      differences: differences.length,
      candidate: { id: candidateId(sought, sighting, found), differences, isEarlier: isEarlier || undefined },
      comparison,
      judge: (name) => search.judge(name, comparison.reading.value),
    });
  }
  const offer: Verdict | undefined = lookup.isOfferOnly ? "only_offered" : undefined;
  const hasFirstLook = seen !== undefined || (isPut(doubt) && lookup.isUnique);
  const unread: Verdict | undefined = fresh.length <= MOST_NEW ? undefined : seen ? "several" : "no_first_look";
  return {
    suspects,
    distrust:
      offer ?? unread ?? (hasFirstLook ? undefined : "no_first_look") ?? (occupantOf(run, doubt) && "address_taken"),
    blindness: isNameHeld && !isPut(doubt) ? "in_state" : (offer ?? unread),
  };
}
