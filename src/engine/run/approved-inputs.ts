import type { GivenValue } from "../../config/variable-sources.js";
import type { Plan } from "../../plan/plan.js";
import { variablesOfPlan } from "../modules/variables.js";
import type { Command, CommandInputs } from "./command.js";
import { configurationOf } from "./project-folder.js";

export const recordedValues = ({ variables }: Plan): Map<string, GivenValue> =>
  new Map([...variables].map(([name, value]) => [name, { value, explicit: false }]));

/**
 * The configuration and the variables that a plan was approved with. A variable that is given now with another value
 * is an error, unless `asRecorded` lets the plan's value win.
 */
export async function approvedInputs(
  command: Command,
  plan: Plan,
  configuration = configurationOf(plan.configuration),
  asRecorded = false,
): Promise<CommandInputs> {
  const binding = asRecorded ? { ...plan, variables: new Map() } : plan;
  const variables = await variablesOfPlan(command.folder.host, configuration.root.module, binding, command.options);
  return { configuration, variables: new Map([...variables, ...recordedValues(plan)]) };
}
