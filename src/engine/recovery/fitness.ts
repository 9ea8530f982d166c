import type { Plan } from "../../plan/plan.js";
import { objectKey } from "../../state/object.js";
import type { State } from "../../state/state.js";
import { fail } from "../../syntax/diagnostic.js";
import type { CommandContext } from "../walk/command-context.js";

/** A plan's values have the types of the schemas that it was made with. */
export function requireSameProviders({ providerVersions }: Plan, { providers }: CommandContext): void {
  for (const [source, version] of Object.entries(providers.versions)) {
    const planned = providerVersions[source];
    if (planned !== undefined && planned !== version) {
      fail(
        "The plan was made with another provider version",
        `It needs ${source} ${planned}, but ${version} is installed. Install that one, or plan again.`,
      );
    }
  }
}

/** An object that was adopted after the plan was made fits that plan only as the result of one of its creates. */
export function refuseIfOvertaken({ priorState, changes }: Plan, state: State): void {
  for (const [key, { action, address, deposeAs }] of priorState.doubts) {
    const isAdopted =
      action === "create" && !state.doubts.has(key) && state.objects.has(objectKey({ address, deposed: deposeAs }));
    const planned = changes.find((change) => objectKey(change) === key)?.action;
    if (isAdopted && planned !== "create" && planned !== "create-delete" && planned !== "create-forget") {
      fail(
        "The approved plan is out of date",
        `${key} was adopted after it was made. Run "cairn apply" or "cairn destroy" again.`,
      );
    }
  }
}
