import type { RunStatus } from "../../records/run-facts.js";
import type { ApplyOptions } from "../api.js";
import { settleDoubts } from "../recovery/doubts.js";
import type { Command } from "../run/command.js";
import { prepare, settingsOf } from "../run/preparation.js";
import { Rounds } from "../run/rounds.js";

/** Settles the doubts that earlier runs left, and then plans and applies round after round. */
export async function apply(command: Command, options: ApplyOptions): Promise<RunStatus> {
  const settings = settingsOf(options);
  const inputs = command.load();
  const store = await command.open("write", inputs.configuration.root.module);
  return command.withContext(inputs, async (context) => {
    await prepare(command, context, settings, store.state);
    const run = await command.begin(store, context);
    command.report(await settleDoubts(context, run, { ...options, readsAgain: true, planning: settings }));
    return new Rounds(command, context, run, options, [run.log.id]).converge(settings);
  });
}
