import { split } from "shlex";
import { fail } from "../syntax/diagnostic.js";
import type { Environment } from "../system/environment.js";

/** The words that the environment adds to a command. They go before those typed, which therefore win. */
export function extraWords(environment: Environment, name: string): string[] {
  // "debug apply" is an apply too, and must not do anything else for lack of its arguments.
  const names = new Set([name.replace(/^debug /, ""), name]);
  const variables = [...[...names].map((each) => `TF_CLI_ARGS_${each.replace(/[ -]/g, "_")}`), "TF_CLI_ARGS"];
  return variables.flatMap((key) => {
    try {
      return split(environment[key] ?? "");
    } catch {
      return fail(`Cannot read ${key}`, "It holds an unfinished quote or escape.");
    }
  });
}
