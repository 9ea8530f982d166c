import { formatInstance, parseInstance, parseTarget } from "../../config/address-text.js";
import { MODULE_FILE } from "../../config/tree-builder.js";
import type { PlanSettings } from "../../plan/plan.js";
import type { State } from "../../state/state.js";
import { fail } from "../../syntax/diagnostic.js";
import { removedButDeclared } from "../checking/refactoring.js";
import { validateForPlan } from "../checking/validation.js";
import { requireVariables } from "../modules/variables.js";
import { focusOf, focusWarnings } from "../planning/selection.js";
import type { CommandContext } from "../walk/command-context.js";
import type { Command } from "./command.js";

const namesAction = (address: string): boolean => parseTarget(address).resource?.mode === "action";

function checkInvoke({
  invoke,
  mode,
  targets = [],
  excludes = [],
  replace = [],
  minimalRefresh,
}: Partial<PlanSettings>): void {
  const action = [...targets, ...excludes].find(namesAction);
  if (action) fail("An action is no target", `To run it by itself, use -invoke=${action}.`);
  if (invoke === undefined) return;
  if (!namesAction(invoke)) fail("Invalid -invoke", "Name an action, as in -invoke=action.TYPE.NAME.");
  const others = {
    destroy: mode === "destroy",
    exclude: excludes.length,
    replace: replace.length,
    "minimal-refresh": minimalRefresh,
  };
  const [flag] = Object.entries(others).find(([, isGiven]) => isGiven) ?? [];
  if (flag) fail("Conflicting options", `-invoke changes no object, so it cannot be used with -${flag}.`);
}

/** The settings of a plan, with their defaults. It refuses those that conflict. */
export function settingsOf(options: Partial<PlanSettings>): PlanSettings {
  const { invoke, targets = [], excludes = [], refresh = true, defer = true, cascade = true } = options;
  const mode = invoke === undefined ? (options.mode ?? "normal") : "refresh-only";
  checkInvoke(options);
  const replace = (options.replace ?? []).map(parseInstance);
  if (replace.some((address) => address.mode !== "managed"))
    fail("Invalid -replace", "Only a managed resource can be replaced.");
  if (replace.length && mode !== "normal") fail("Conflicting options", `-replace cannot be used in a ${mode} plan.`);
  if (!refresh && mode === "refresh-only" && invoke === undefined)
    fail("Conflicting options", "-refresh-only cannot be used with -refresh=false.");
  const minimalRefresh = options.minimalRefresh || undefined;
  if (minimalRefresh && (!refresh || mode === "refresh-only"))
    fail("Conflicting options", `Give -minimal-refresh or ${refresh ? "-refresh-only" : "-refresh=false"}, not both.`);
  const settings = {
    mode,
    targets,
    excludes,
    replace: replace.map(formatInstance),
    invoke,
    refresh,
    minimalRefresh,
    defer,
    cascade,
  };
  focusOf(settings);
  return settings;
}

/** What comes before the first round. A destroy checks only what it keeps, and does that while planning. */
export async function prepare(
  command: Command,
  context: CommandContext,
  settings: PlanSettings,
  state: State,
): Promise<void> {
  command.report(focusWarnings(settings, context, state));
  if (settings.mode === "destroy") return command.require(removedButDeclared(context.configuration.root));
  const { files, test } = context.configuration.snapshot;
  if (!test && !Object.keys(files).some((name) => MODULE_FILE.test(name))) {
    fail(
      "No configuration files",
      'This folder has no .tf file. To destroy all that the state holds, run "cairn destroy".',
    );
  }
  command.require(await validateForPlan(context));
  await requireVariables(context, context.declarations);
}
