import { formatTarget, parseTarget } from "../../config/address-text.js";
import type { PlanSettings } from "../../plan/plan.js";
import { type Diagnostic, error, warning } from "../../syntax/diagnostic.js";
import type { Arguments } from "../arguments.js";

const ADDRESS_FLAGS = { target: "targets", exclude: "excludes", replace: "replace" } as const;
const MODE_FLAGS = ["destroy", "refresh-only"] as const;
/**
 * Flags that affect only how a plan is made. With a saved plan they get a warning, not an error.
 * `-refresh` and `-minimal-refresh` get none, since wrappers give them to every apply, whatever they gave to the plan.
 */
const METHOD_FLAGS = ["defer", "cascade"] as const;

const spelt = (addresses: readonly string[]): string =>
  [...new Set(addresses.map((address) => formatTarget(parseTarget(address))))].sort().join(", ");

/**
 * Pipelines pass the same planning options to plan and to apply, which is harmless.
 * Options that ask for other work than the plan holds show that the user has another plan in mind.
 */
export function judgePlanningOptions(args: Arguments, settings: PlanSettings): Diagnostic[] {
  const modes = MODE_FLAGS.filter((flag) => args.has(flag) && args.enabled(flag) !== (settings.mode === flag));
  const addresses = Object.entries(ADDRESS_FLAGS).filter(
    ([flag, setting]) => args.has(flag) && spelt(args.texts(flag)) !== spelt(settings[setting]),
  );
  const invoked = spelt(settings.invoke === undefined ? [] : [settings.invoke]);
  const invokesOther = args.has("invoke") && spelt(args.texts("invoke")) !== invoked;
  const contradictions = [
    ...(invokesOther ? [invoked ? `Its -invoke is ${invoked}.` : "It was made without -invoke."] : []),
    ...modes.map((flag) => `It was made ${settings.mode === flag ? "with" : "without"} -${flag}.`),
    ...addresses.map(([flag, setting]) =>
      settings[setting].length > 0 ? `Its -${flag} is ${spelt(settings[setting])}.` : `It was made without -${flag}.`,
    ),
  ];
  if (contradictions.length > 0) {
    const advice = "Plan again with these options, or leave them out to apply the plan as it is.";
    return [error("The saved plan was made with other options", [...contradictions, advice].join("\n"))];
  }
  const idle = METHOD_FLAGS.filter((flag) => args.has(flag) && args.enabled(flag) !== settings[flag]);
  const detail = `The saved plan is applied as it was made, whatever -${idle.join(", -")} may say now.`;
  return idle.length > 0 ? [warning("Planning options have no effect here", detail)] : [];
}
