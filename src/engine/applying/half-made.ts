// A resume replaces an adopted object that no update can finish. Nothing uses it yet, so it is deleted before the walk,
// and the approved plan's own create then makes its successor.
import { formatProvider } from "../../config/address-text.js";
import { doubtNodeOf, type Operation } from "../../graph/operations.js";
import type { Plan, ResourceChange } from "../../plan/plan.js";
import { objectKey } from "../../state/object.js";
import type { State } from "../../state/state.js";
import type { Diagnostic } from "../../syntax/diagnostic.js";
import { type ProviderJob, runProviderJobs } from "../recovery/provider-jobs.js";
import { protectionOf } from "../resources/instance.js";
import { declarationOf, valuesIn } from "../resources/stored-objects.js";
import { packChange } from "../resources/stored-values.js";
import type { CommandContext } from "../walk/command-context.js";
import { applyDelete } from "./delete.js";
import { type ActiveRun, Execution } from "./execution.js";

const REASON = "replace_because_create_cut_off";

/** The replacements that these operations need, as a plan to show, and the refusals of those that are protected. */
export function planReplacements(
  context: CommandContext,
  state: State,
  approved: Plan,
  operations: readonly Operation[],
): { readonly plan: Plan; readonly refusals: readonly Diagnostic[] } {
  const changes: ResourceChange[] = [];
  const refusals: Diagnostic[] = [];
  for (const { kind, change, address, node } of operations) {
    const object = kind === "write" && change.action !== "update" ? state.objects.get(node) : undefined;
    if (!change || !object?.adopted || !object.tainted || state.doubts.has(node)) continue;
    // The old object of an approved replacement is for that replacement to delete or forget.
    const isOld = operations.some(
      (it) =>
        it.kind !== "write" && it.change === change && (it.deposed === undefined || !state.objects.has(objectKey(it))),
    );
    const before = isOld ? undefined : valuesIn(context, state)(address);
    if (!before) continue;
    const refusal = protectionOf(declarationOf(context, address), address);
    if (refusal) refusals.push(refusal);
    else
      changes.push({
        address,
        provider: change.provider,
        action: "delete-create",
        reason: REASON,
        before,
        after: change.after,
      });
  }
  const rest = { priorState: state.copy(), drift: [], outputs: [], deferred: [], relevantAttributes: [] };
  const noActions = { invocations: undefined, deferredInvocations: undefined };
  return { plan: { ...approved, ...rest, ...noActions, changes }, refusals };
}

export function deleteHalfMade(context: CommandContext, run: ActiveRun, plan: Plan): Promise<readonly Diagnostic[]> {
  const jobs = plan.changes.map((replacement): ProviderJob => {
    const { address, provider } = replacement;
    const node = doubtNodeOf({ address });
    // Like the delete of an object that has just been deposed, this one is planned only when it is made.
    const change = { ...replacement, action: "create-delete" } as const;
    const operation = {
      kind: "delete",
      node,
      address,
      change,
      provider: formatProvider(provider),
      dependencies: [],
      createBeforeDestroy: false,
    } as const;
    return {
      node,
      address,
      provider,
      run(access, actor) {
        actor.send("LOAD", { data: { action: replacement.action, reason: REASON }, values: packChange(replacement) });
        return applyDelete(new Execution(access.walk, plan, run), access, operation, actor);
      },
    };
  });
  return runProviderJobs(context, run.actors, run.state, jobs, false);
}
