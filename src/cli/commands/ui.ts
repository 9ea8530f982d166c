import { once } from "node:events";
import { runNamed } from "../../history/runs.js";
import { fail } from "../../syntax/diagnostic.js";
import { LiveHistory } from "../../ui/live-history.js";
import { queriesOf } from "../../ui/queries.js";
import { serve } from "../../ui/server.js";
import type { CommandHandler } from "../command.js";
import { projectFor } from "../project.js";

const HIGHEST_PORT = 65_535;

export const ui: CommandHandler = async (context, args) => {
  const port = args.wholeNumber("port") ?? 0;
  if (port > HIGHEST_PORT) fail("Invalid value for -port", `It takes a number up to ${HIGHEST_PORT}, not "${port}".`);
  const project = await projectFor(context, args);
  const setting = {
    directory: context.directory,
    workspace: project.workspace,
    showsSensitive: args.enabled("show-sensitive"),
  };
  const history = new LiveHistory(project);
  try {
    // A journal that cannot be opened at the start is an error of the command.
    const named = args.text("run");
    const fragment = await history.read(({ history: { journal } }) =>
      named === undefined ? "" : `#run=${runNamed(journal, named)}`,
    );
    const server = await serve(queriesOf(history, setting), port);
    const stopped = once(context.trapSignals().signal, "abort");
    context.say(
      `Open ${server.url}${fragment}\nAnyone on this machine who has that URL can read the history. Ctrl-C stops it.`,
    );
    await context.stdout.flush();
    await stopped;
    await server.close();
    return 0;
  } finally {
    await history.close();
  }
};
