import { BUILT_IN_PROVIDER } from "../../config/address.js";
import { upToStoreInput } from "../../providers/built-in/store-block.js";
import { ignoreChanges, reapplyIgnored } from "../../providers/ignore-changes.js";
import { proposedValue, withComputedBlocksUnset } from "../../providers/proposal.js";
import type { PlanReply, ProviderDeferral, RemoteObject } from "../../providers/provider.js";
import { isWriteOnlyPath, withoutWriteOnly, writeOnlyPaths } from "../../providers/schema-paths.js";
import { planProblems } from "../../providers/validity.js";
import { unmarkDeep } from "../../values/construct.js";
import { identical } from "../../values/identical.js";
import { pathsMarked } from "../../values/marks.js";
import { formatPath, type Path } from "../../values/path.js";
import { isWhollyKnown, SENSITIVE, type Value } from "../../values/value.js";
import { valueAt } from "../../values/walk.js";
import type { Instance } from "./instance.js";
import { withSensitivity } from "./stored-values.js";

/** What the provider would make of an instance. */
export interface Proposal {
  readonly action: "no-op" | "create" | "update" | "replace";
  /** Unmarked, as it goes back to the provider. */
  readonly planned: RemoteObject;
  readonly after: Value;
  readonly replacePaths: readonly Path[];
  readonly deferred?: ProviderDeferral;
}

export interface ProposalTerms {
  readonly mustReplace?: boolean;
  /** Its create was cut off. A create heeds no `ignore_changes`, so neither does the update that finishes it. */
  readonly isHalfMade?: boolean;
  /** The private data of the approved plan, from which a provider can plan the same values again. */
  readonly plannedPrivate?: Uint8Array;
}

/** Plans a write. `configuration` and the prior value carry their marks. */
export async function propose(
  instance: Instance,
  configuration: Value,
  prior?: RemoteObject,
  terms: ProposalTerms = {},
): Promise<Proposal> {
  const { ignoreChanges: written } = instance.resource;
  if (terms.isHalfMade && prior && !terms.mustReplace && written.length > 0) {
    const whole = await proposeIgnoring([], instance, configuration, prior, terms);
    if (whole.action !== "replace") return whole;
  }
  return proposeIgnoring(written, instance, configuration, prior, terms);
}

async function proposeIgnoring(
  written: Instance["resource"]["ignoreChanges"],
  instance: Instance,
  configuration: Value,
  prior: RemoteObject | undefined,
  { mustReplace, plannedPrivate }: ProposalTerms,
): Promise<Proposal> {
  const { block } = instance.schema;
  const plain = unmarkDeep(configuration);
  const ignored = written === "all" ? written : written.map(({ path }) => path);
  const kept = prior && ignored.length ? ignoreChanges(block, prior.value, configuration, ignored) : configuration;
  const result = (action: Proposal["action"], planned: PlanReply, replacePaths: readonly Path[] = []): Proposal => {
    // What is ignored stays as sensitive as it was.
    const secrets = pathsMarked(action === "update" ? kept : configuration, SENSITIVE);
    const isBuiltIn = instance.providerAddress.source === BUILT_IN_PROVIDER;
    const after = withSensitivity(block, planned.value, isBuiltIn ? secrets.map(upToStoreInput) : secrets);
    return { action, planned, after, replacePaths, deferred: planned.deferred };
  };
  if (!prior) return result("create", await ask(instance, { value: instance.nothing }, plain, plannedPrivate));

  const before = unmarkDeep(prior.value);
  let planned = await ask(
    instance,
    { ...prior, value: before },
    kept === configuration ? plain : unmarkDeep(kept),
    plannedPrivate,
  );
  if (planned.legacyTypeSystem && ignored.length)
    planned = { ...planned, value: reapplyIgnored(before, planned.value, ignored) };
  const replacePaths = distinct(planned.requiresReplace ?? []).filter(
    (path) => isWriteOnlyPath(block, path) || differs(valueAt(before, path), valueAt(planned.value, path)),
  );
  if (replacePaths.length || mustReplace) {
    if (planned.deferred) return result("replace", planned, replacePaths);
    const successor = { value: instance.nothing, private: planned.private, identity: planned.identity };
    return result("replace", await ask(instance, successor, plain), replacePaths);
  }
  const update = result("update", planned);
  return differs(before, planned.value) || !sameSensitivity(prior.value, update.after)
    ? update
    : { ...update, action: "no-op" };
}

async function ask(
  instance: Instance,
  prior: RemoteObject,
  written: Value,
  plannedPrivate?: Uint8Array,
): Promise<PlanReply> {
  const { block } = instance.schema;
  const configuration = withComputedBlocksUnset(block, written);
  const proposed = withoutWriteOnly(block, proposedValue(block, prior.value, configuration));
  const reply = instance.accept(
    await instance.plan({ prior, proposed, configuration, plannedPrivate, ...instance.request }),
  );
  if (reply.deferred) return reply.value.kind === "null" ? { ...reply, value: proposed } : reply;
  const problems = writeOnlyPaths(block, reply.value).map(
    (path) => `${formatPath(path)} is write-only, but has a planned value`,
  );
  if (reply.value.kind === "null") problems.push("it planned no object");
  else if (!reply.legacyTypeSystem) problems.push(...planProblems(block, prior.value, configuration, reply.value));
  instance.refuseBug("an invalid plan", problems);
  return reply;
}

const distinct = (paths: readonly Path[]): Path[] => [
  ...new Map(paths.map((path) => [formatPath(path), path])).values(),
];

/** A missing member counts as null, nulls of any types are alike, and an unknown is a change. */
function differs(before: Value | undefined, after: Value | undefined): boolean {
  if ([before, after].every((value) => !value || value.kind === "null")) return false;
  return !before || !after || !isWhollyKnown(after) || !identical(before, after);
}

function sameSensitivity(first: Value, second: Value): boolean {
  const listed = (value: Value): string => pathsMarked(value, SENSITIVE).map(formatPath).sort().join();
  return listed(first) === listed(second);
}
