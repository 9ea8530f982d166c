import { attributeOf } from "../../providers/shape.js";
import { describeDifference } from "../../records/look-text.js";
import { type Doubt, objectKey, type StoredObject } from "../../state/object.js";
import type { Effect } from "../../state/state.js";
import { type Diagnostic, DiagnosticError, diagnosticsOf, fail, warning } from "../../syntax/diagnostic.js";
import { inPlannedRegion } from "../looking/aws.js";
import { type Comparison, compare, withoutWrittenSecrets } from "../looking/comparison.js";
import { holderOf } from "../looking/holders.js";
import { LookAccess } from "../looking/look-access.js";
import { lookupFor, type Wanted } from "../looking/lookup.js";
import { Search } from "../looking/search.js";
import { SharedAnswers } from "../looking/shared-answers.js";
import { wantedBy } from "../looking/wanted.js";
import type { ObjectAccess } from "../resources/instance.js";
import { importObject, nothingToImport, type Reading } from "../resources/refresh.js";
import { amended, idOf, storedValue } from "../resources/stored-values.js";
import { asResult, candidateId } from "./candidates.js";
import { jobFor, type RecoveringRun, recalled, settled } from "./doubt-jobs.js";
import { occupantOf } from "./former-objects.js";
import type { ProviderJob } from "./provider-jobs.js";

/** A person's word that an object is the result of a create. */
export interface Adoption {
  /** An import id, or the id of a candidate. */
  readonly adopt: string;
  /** Takes it although it does not look like the result. */
  readonly force?: boolean;
  /** Takes it in order to replace it. */
  readonly taint?: boolean;
}

export function requireCreate(doubt: Doubt): void {
  if (doubt.action !== "create")
    fail(
      "Only a create can adopt an object",
      `The doubt about ${objectKey(doubt)} is no create. Answer it with -retry.`,
    );
}

/** A secret that only the create returns is lost with its reply. */
export const lacksSecret = ({ awaitedSecrets = [] }: Doubt, { value }: Reading): boolean =>
  awaitedSecrets.some((name) => attributeOf(value, name).kind === "null");

/** For an object that is kept, although its create may have left something undone that no plan shows. */
export function cutOffWarning(doubt: Doubt, isUnfinished: true | "unknown"): Diagnostic {
  const key = objectKey(doubt);
  const finding =
    isUnfinished === true
      ? `${key} lacks a secret or a step that only its create can give it, and that no plan shows.`
      : `No rule tells whether the create of ${key} does more than a plan shows.`;
  return { ...warning("A create was cut off", `${finding} An apply with -replace would redo it.`), address: key };
}

/** Whether cairn would have replaced an object, had it found that one by itself. */
function isUnfinished(access: LookAccess, doubt: Doubt, wanted: Wanted, found: Reading): boolean | "unknown" {
  try {
    const lookup = lookupFor(access, wanted);
    const search = new Search(access, lookup, wanted, new SharedAnswers(access.walk.context.clock, 0));
    return search.judge("replace", found.value) ?? (lacksSecret(doubt, found) || (lookup.rule ? false : "unknown"));
  } catch (caught) {
    // The rule may need a data source, which only a look reads.
    if (caught instanceof DiagnosticError) return "unknown";
    throw caught;
  }
}

/** Stores an object as the result of a create, and deposes the one that the create was to replace. */
export function take(
  { actors, state }: RecoveringRun,
  access: ObjectAccess,
  doubt: Doubt,
  found: Reading,
  terms: Required<Pick<StoredObject, "adopted" | "tainted">>,
): void {
  const object = amended(asResult(access, doubt, found), terms);
  const old = state.objects.get(objectKey(doubt));
  const deposing: Effect[] = old ? [{ kind: "put", object: amended(old, { deposed: doubt.deposeAs }) }] : [];
  const id = idOf(storedValue(object, access.schema.block.type));
  recalled(actors, doubt).send("ADOPT", {
    data: { id, settledBy: terms.adopted === "found" ? "look" : "person", tainted: terms.tainted || undefined },
    effects: [...deposing, { kind: "put", object }, settled(doubt)],
  });
}

/** A candidate's id need not be one that import accepts, so it is found again in the way that it was found first. */
async function offeredAs(access: LookAccess, doubt: Doubt, id: string): Promise<Reading | undefined> {
  const isOffered = id === doubt.foundId || doubt.secondLook?.candidates.some((it) => it.id === id);
  const wanted = isOffered ? wantedBy(doubt, access.schema) : undefined;
  const lookup = wanted && lookupFor(access, wanted);
  if (!wanted || !lookup?.way) return undefined;
  const { sightings } = await new Search(access, lookup, wanted, new SharedAnswers(access.walk.context.clock, 0)).run();
  for (const sighting of sightings.toSorted((a, b) => Number(b.name.includes(id)) - Number(a.name.includes(id)))) {
    const found = await sighting.read();
    if (found && candidateId({ doubt, access, wanted, lookup }, sighting, found) === id) return found;
  }
  return undefined;
}

function judge(access: ObjectAccess, doubt: Doubt, comparison: Comparison, { force, taint }: Adoption): void {
  const { differences, needsReplacement, isRenamed } = comparison;
  const lines = differences.map((difference) => `  ${describeDifference(difference)}`);
  const key = objectKey(doubt);
  if (!force && (isRenamed || differences.some(({ identifies }) => identifies))) {
    const advice =
      "It may be somebody else's, and finishing the create would change or destroy it. To adopt it all the same, give -force to cairn resolve.";
    fail(`That object is not the planned ${key}`, [...lines, advice].join("\n"));
  }
  if (!force && !taint && needsReplacement) {
    const advice = "Give cairn resolve -taint to adopt it and have it replaced, or -force to adopt it as it is.";
    fail(`Only a replacement could make that object fit ${key}`, [...lines, advice].join("\n"));
  }
  if (lines.length === 0) return;
  const next =
    needsReplacement && !taint
      ? "A resume leaves it so, and a new plan replaces it."
      : `The next resume or apply ${taint ? "replaces" : "updates"} it.`;
  const detail = [...lines, next].join("\n");
  access.walk.diagnostics.add([{ ...warning("The adopted object differs from the plan", detail), address: key }]);
}

/** Takes the object that a person has named as the result of a create. */
export function adoptJob(run: RecoveringRun, doubt: Doubt, adoption: Adoption): ProviderJob {
  return jobFor(doubt, async (object) => {
    requireCreate(doubt);
    const access = new LookAccess(object);
    const { adopt: id, force, taint = false } = adoption;
    // Where the look fails now, the id may still be one that import accepts.
    const offered = await offeredAs(access, doubt, id).catch((caught: unknown) => void diagnosticsOf(caught));
    const wanted = wantedBy(doubt, access.schema);
    const found =
      offered ??
      (await importObject(object, { id: inPlannedRegion(access, id, wanted?.value) })) ??
      nothingToImport(access, { id });
    const comparison =
      wanted &&
      (await compare(access, wanted.value, found).catch((caught: unknown) => {
        const detail = `${access.describe(caught)}\nTo adopt it all the same, give -force to cairn resolve.`;
        return force ? undefined : fail("The object could not be compared with the plan", detail);
      }));
    const holder = holderOf(run.state, asResult(access, doubt, found));
    if (holder)
      fail(
        "That object is in the state already",
        `It is ${objectKey(holder)}, so it cannot be the result of this create.`,
      );
    if (occupantOf(run, doubt)) {
      const detail = `${objectKey(doubt)} has another object by now. Answer with -retry, and import or delete the lost one yourself.`;
      fail("The address is taken", detail);
    }
    if (comparison) judge(access, doubt, comparison, adoption);
    const unfinished = wanted && !taint && isUnfinished(access, doubt, wanted, found);
    if (unfinished) access.walk.diagnostics.add([cutOffWarning(doubt, unfinished)]);
    const value = wanted ? withoutWrittenSecrets(access, wanted.value, found.value) : found.value;
    take(run, access, doubt, comparison?.reading ?? { ...found, value }, { adopted: "chosen", tainted: taint });
  });
}
