import type { RunStatus } from "../../records/run-facts.js";
import { fail, hasErrors } from "../../syntax/diagnostic.js";
import type { QueryOptions } from "../api.js";
import { validate } from "../checking/validation.js";
import { requireVariables } from "../modules/variables.js";
import { walkLists } from "../querying/walk.js";
import type { Command } from "../run/command.js";

/** Makes the lists of the query files. It changes nothing, so it takes no lock and begins no run. */
export async function query(command: Command, options: QueryOptions): Promise<RunStatus> {
  const inputs = command.load();
  const { module } = inputs.configuration.root;
  if (![...module.resources.values()].some(({ mode }) => mode === "list"))
    fail("No resources to query", "Write a list block in a file of this folder whose name ends in .tfquery.hcl.");
  const store = await command.open("read", module);
  return command.withContext(inputs, async (context) => {
    command.require(await validate(context));
    await requireVariables(context, context.declarations);
    const diagnostics = await walkLists(context, store, options);
    command.report(diagnostics);
    return hasErrors(diagnostics) || options.signal?.aborted ? "failed" : "succeeded";
  });
}
