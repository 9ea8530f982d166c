import { formatInstance, parseInstance } from "../../config/address-text.js";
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

/** The settings of a plan, with their defaults. It refuses those that conflict. */
export function settingsOf(options: Partial<PlanSettings>): PlanSettings {
  const { mode = "normal", targets = [], excludes = [], refresh = true, defer = true, cascade = true } = options;
  const replace = (options.replace ?? []).map(parseInstance);
  if (replace.some((address) => address.mode !== "managed"))
    fail("Invalid -replace", "Only a managed resource can be replaced.");
  if (replace.length && mode !== "normal") fail("Conflicting options", `-replace cannot be used in a ${mode} plan.`);
  if (!refresh && mode === "refresh-only")
    fail("Conflicting options", "-refresh-only cannot be used with -refresh=false.");
  const minimalRefresh = options.minimalRefresh || undefined;
  if (minimalRefresh && (!refresh || mode === "refresh-only"))
    fail("Conflicting options", `Give -minimal-refresh or ${refresh ? "-refresh-only" : "-refresh=false"}, not both.`);
  const settings = {
    mode,
    targets,
    excludes,
    replace: replace.map(formatInstance),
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
