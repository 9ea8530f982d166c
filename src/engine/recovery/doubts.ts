import { BUILT_IN_PROVIDER } from "../../config/address.js";
import { formatInstance } from "../../config/address-text.js";
import { doubtNodeOf } from "../../graph/operations.js";
import { BY_IDENTITY, type Doubt, objectKey, type StoredObject } from "../../state/object.js";
import type { Effect, State } from "../../state/state.js";
import { type Diagnostic, diagnosticsOf, fail } from "../../syntax/diagnostic.js";
import { decodeJson } from "../../values/json.js";
import { isJsonObject, parseJson } from "../../values/json-text.js";
import type { ObjectAccess } from "../resources/instance.js";
import { asAdopted } from "../resources/provisioners.js";
import { importObject, nothingToImport, type Reading, refresh, upgrade } from "../resources/refresh.js";
import { amended, idOf, toStored, withSensitivity } from "../resources/stored-values.js";
import type { Actors, NodeActor } from "../walk/actors.js";
import type { CommandContext } from "../walk/command-context.js";
import { type ProviderJob, runProviderJobs } from "./provider-jobs.js";

/** The providers whose creates may be repeated, since they change nothing outside the state or do the same again. */
const HARMLESS_PROVIDERS = new Set([
  BUILT_IN_PROVIDER,
  ...["null", "random", "time", "tls", "local"].map((type) => `registry.terraform.io/hashicorp/${type}`),
]);

const settled = (doubt: Doubt): Effect => ({ kind: "settle", key: objectKey(doubt) });

function recall(actor: NodeActor<"object">, doubt: Doubt): NodeActor<"object"> {
  if (actor.state === "pending")
    actor.send("RECALL", { data: { action: doubt.action === "provision" ? undefined : doubt.action } });
  return actor;
}

export const doubtActor = (actors: Actors, doubt: Doubt): NodeActor<"object"> =>
  actors.at(doubtNodeOf(doubt), "object", formatInstance(doubt.address));

/** Allows the write or the provisioner again. */
export function allowRetry(actors: Actors, doubt: Doubt): void {
  recall(doubtActor(actors, doubt), doubt).send("RETRY", {
    effects: [settled(doubt)],
  });
}

const jobFor = (doubt: Doubt, run: ProviderJob["run"]): ProviderJob => ({
  ...doubt,
  node: doubtNodeOf(doubt),
  run: (access, actor) => run(access, recall(actor, doubt)),
});

/** An update or a delete is settled by reading the object. */
export function readJob(state: State, doubt: Doubt): ProviderJob {
  return jobFor(doubt, async (access, actor) => {
    const key = objectKey(doubt);
    const stored = state.objects.get(key);
    const now = stored && (await refresh(access, await upgrade(access, stored), stored.sensitivePaths));
    if (!stored || !now || now.value.kind === "null")
      actor.send("GONE", { effects: [{ kind: "remove", key }, settled(doubt)] });
    else
      actor.send("RETRY", { effects: [{ kind: "put", object: toStored(stored, access.schema, now) }, settled(doubt)] });
  });
}

/** The object in the state that is the same real object as the candidate, by identity if both have one, or by id. */
function holderOf(state: State, candidate: StoredObject): StoredObject | undefined {
  const storedId = ({ attributes }: StoredObject): unknown => {
    const data = parseJson(attributes || "{}");
    return (isJsonObject(data) ? data.id : undefined) ?? undefined;
  };
  const id = storedId(candidate);
  return [...state.objects.values()].find((object) => {
    if (object.address.mode !== "managed" || object.address.type !== candidate.address.type) return false;
    if (object.identity && candidate.identity) return object.identity.json === candidate.identity.json;
    return id === undefined ? object.attributes === candidate.attributes : storedId(object) === id;
  });
}

/** An object that was found gets the sensitive marks that its create was planned with. */
const markedAs = ({ schema }: ObjectAccess, doubt: Doubt, found: Reading): Reading["value"] =>
  withSensitivity(schema.block, found.value, doubt.sensitivePaths ?? []);

function asResult(access: ObjectAccess, doubt: Doubt, found: Reading): StoredObject {
  const value = markedAs(access, doubt, found);
  const placement = { ...doubt, provider: access.providerAddress, tainted: false, ...asAdopted(access) };
  return toStored(placement, access.schema, { ...found, value });
}

function identityOf({ schema }: ObjectAccess, doubt: Doubt): { readonly identity: Reading["value"] } | undefined {
  return schema.identity && doubt.identity ? { identity: decodeJson(doubt.identity, schema.identity.type) } : undefined;
}

/** A create is looked for by its identity. What is found may be someone else's, so it is only offered. */
function probeJob(state: State, doubt: Doubt): ProviderJob {
  return jobFor(doubt, async (access, actor) => {
    const key = identityOf(access, doubt);
    if (!key) return;
    const found = await importObject(access, key);
    if (!found) return actor.send("RETRY", { effects: [settled(doubt)] });
    const foundId = holderOf(state, asResult(access, doubt, found))
      ? undefined
      : (idOf(markedAs(access, doubt, found)) ?? BY_IDENTITY);
    actor.send("FOUND", { data: { id: foundId }, effects: [{ kind: "doubt", doubt: { ...doubt, foundId } }] });
  });
}

/** Takes the object with this id as the result of a create. */
export function adoptJob(state: State, doubt: Doubt, id: string): ProviderJob {
  const key = objectKey(doubt);
  if (doubt.action !== "create")
    fail("Only a create can adopt an object", `The doubt about ${key} is no create. Answer it with -retry.`);
  return jobFor(doubt, async (access, actor) => {
    // An offered object was found by its identity, and its id need not be one that import accepts.
    const importKey = (id === doubt.foundId ? identityOf(access, doubt) : undefined) ?? { id };
    const found = (await importObject(access, importKey)) ?? nothingToImport(access, importKey);
    const object = asResult(access, doubt, found);
    const holder = holderOf(state, object);
    if (holder)
      fail(
        "That object is in the state already",
        `It is ${objectKey(holder)}, so it cannot be the result of this create.`,
      );
    const old = state.objects.get(key);
    if (old && !doubt.deposeAs)
      fail(
        "The address is taken",
        `${key} has an object by now. Answer with -retry, and import or delete the other one yourself.`,
      );
    const deposing: Effect[] = old ? [{ kind: "put", object: amended(old, { deposed: doubt.deposeAs }) }] : [];
    actor.send("ADOPT", {
      data: { id: idOf(markedAs(access, doubt, found)) },
      effects: [...deposing, { kind: "put", object }, settled(doubt)],
    });
  });
}

export type DoubtAnswer = { readonly adopt: string } | "retry" | "wait";

export interface Settlement {
  readonly answerDoubt?: (doubt: Doubt) => Promise<DoubtAnswer>;
  /** Whether the data sources behind a provider are read again. */
  readonly readsAgain?: boolean;
  /** The doubts that are left to the operations which repeat their writes. */
  readonly except?: ReadonlySet<string>;
}

/** Settles every doubt that cairn can settle alone, and asks about the others. What goes wrong only warns: the doubt then waits. */
export async function settleDoubts(
  context: CommandContext,
  actors: Actors,
  state: State,
  { readsAgain = false, except, answerDoubt: ask }: Settlement,
): Promise<Diagnostic[]> {
  const warnings: Diagnostic[] = [];
  const run = async (jobs: readonly ProviderJob[]): Promise<void> => {
    const found = jobs.length
      ? await runProviderJobs(context, actors, state, jobs, readsAgain).catch(diagnosticsOf)
      : [];
    warnings.push(...found.map((diagnostic) => ({ ...diagnostic, severity: "warning" as const })));
  };
  await run(
    [...state.doubts.values()].flatMap((doubt) => {
      if (except?.has(objectKey(doubt))) return [];
      if (doubt.action === "update" || doubt.action === "delete") return [readJob(state, doubt)];
      if (doubt.action !== "create") return [];
      if (!HARMLESS_PROVIDERS.has(doubt.provider.source)) return doubt.identity ? [probeJob(state, doubt)] : [];
      allowRetry(actors, doubt);
      return [];
    }),
  );
  const adoptions: ProviderJob[] = [];
  for (const doubt of [...state.doubts.values()]) {
    const isQuestion = doubt.action === "create" || doubt.action === "provision";
    const answer = isQuestion && ask && !context.options.signal?.aborted ? await ask(doubt) : "wait";
    if (answer === "retry") allowRetry(actors, doubt);
    else if (answer !== "wait") adoptions.push(adoptJob(state, doubt, answer.adopt));
  }
  await run(adoptions);
  return warnings;
}
