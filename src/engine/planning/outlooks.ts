import { isResource } from "../../graph/declaration.js";
import type { Plan, ResourceChange } from "../../plan/plan.js";
import { isReplacement } from "../../plan/summary.js";
import { objectKey } from "../../state/object.js";
import { isHarmless } from "../../state/prospect.js";
import type { Value } from "../../values/value.js";
import { type Outlook, outlookFor, outlookOf } from "../looking/outlook.js";
import { parentHandles } from "../looking/ties.js";
import type { Instance } from "../resources/instance.js";
import type { Proposal } from "../resources/proposal.js";
import type { Draft } from "./draft.js";

const creates = (change: ResourceChange): boolean => change.action === "create" || isReplacement(change);

/** Foresees the recovery of a change's create, if it has one and the round is to tell of that. */
export function noteOutlook(
  draft: Draft,
  instance: Instance,
  change: ResourceChange,
  planned: { readonly configuration: Value; readonly proposal: Proposal },
): void {
  if (!draft.terms.foreseesRecovery || !creates(change)) return;
  const { provider } = change;
  const { ancestry, declarations } = draft.walk.context;
  const dependencies = ancestry.resourcesAbove(instance.declaration.id);
  const isAwaited = (block: string): boolean => {
    const parent = declarations.get(block);
    return (
      isResource(parent) &&
      parent.provider.source === provider.source &&
      draft.creating.reaches(block, change.address.module)
    );
  };
  const outlook = outlookOf(instance, {
    ...planned,
    parents: () => parentHandles(instance, draft.state, { provider, dependencies }),
    awaitsParent: dependencies.some(isAwaited),
  });
  draft.outlooks.set(instance.key, outlook);
}

/** One outlook for each of a plan's creates, and then one for each that it defers. */
export const outlooksOf = ({ outlooks }: Draft, { changes, deferred }: Plan): Outlook[] => [
  ...changes.filter(creates).flatMap((change) => outlooks.get(objectKey(change)) ?? []),
  ...deferred.flatMap(({ change }) =>
    creates(change) ? outlookFor(change.address, isHarmless(change) ? "harmless" : "deferred") : [],
  ),
];
