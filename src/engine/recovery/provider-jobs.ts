import { formatProvider } from "../../config/address-text.js";
import { keepSet } from "../../graph/keep-set.js";
import { buildWalkGraph } from "../../graph/walk-graph.js";
import type { StoredObject } from "../../state/object.js";
import type { State } from "../../state/state.js";
import type { Diagnostic } from "../../syntax/diagnostic.js";
import { checkGraph } from "../checking/validation.js";
import type { ObjectAccess } from "../resources/instance.js";
import { contextTasks } from "../resources/provider-context.js";
import { accessTo, byBlock, shapeForDeletes, valuesIn } from "../resources/stored-objects.js";
import { SUCCEEDED } from "../scheduling/task.js";
import type { Actors, NodeActor } from "../walk/actors.js";
import type { CommandContext } from "../walk/command-context.js";
import { declarationTasks } from "../walk/declaration-tasks.js";
import { recoveryPolicy, type WalkPolicy } from "../walk/policy.js";
import { providerTask } from "../walk/provider-task.js";
import { Walk } from "../walk/walk.js";

/** Something to do about one object, for which only its provider is needed. */
export interface ProviderJob extends Pick<StoredObject, "address" | "provider"> {
  readonly node: string;
  /** The configuration may have dropped its object together with its provider's sources. */
  readonly mayBeDropped?: boolean;
  run(access: ObjectAccess, actor: NodeActor<"object">): Promise<void>;
}

/** Configures just the providers that these jobs need, from the objects in the state, and runs them. */
export async function runProviderJobs(
  context: CommandContext,
  actors: Actors,
  state: State,
  jobs: readonly ProviderJob[],
  readsAgain: boolean,
  { onlyReads }: Pick<WalkPolicy, "onlyReads"> = {},
): Promise<readonly Diagnostic[]> {
  const isFromState = jobs.every(({ mayBeDropped }) => mayBeDropped);
  const former = isFromState ? shapeForDeletes(context, jobs, state.objects.values()) : undefined;
  const policy = recoveryPolicy({ planTime: context.clock.now(), storedValue: valuesIn(context, state), former });
  const walk = new Walk(context, { ...policy, onlyReads }, actors);
  const accesses = jobs.map((job) => ({ job, access: accessTo(walk, job) }));
  const uses = accesses.map(({ job, access }) => ({
    node: job.node,
    provider: formatProvider(access.providerAddress),
  }));
  const declarations = keepSet(
    context.declarations,
    uses.map(({ provider }) => provider),
  );
  walk.diagnostics.accept(checkGraph(declarations));
  const sources = { objects: byBlock(state.objects.values()), readsAgain };
  await walk.run(buildWalkGraph(declarations, uses), [
    ...declarationTasks(walk, declarations.values(), {
      provider: (declaration) => [providerTask(walk, declaration)],
      resource: (declaration) => contextTasks(walk, declaration, sources),
    }),
    ...accesses.map(({ job, access }) =>
      walk.runner.task(access.taskNode("object", job.node), async (actor) => {
        await job.run(access, actor);
        return SUCCEEDED;
      }),
    ),
  ]);
  return walk.diagnostics.found;
}
