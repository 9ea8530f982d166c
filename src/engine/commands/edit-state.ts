import type { Journal } from "../../../journal/journal.js";
import { runEvent } from "../../records/events.js";
import type { RunStatus } from "../../records/run-facts.js";
import { differences, owedDifferences } from "../../state/difference.js";
import type { Effect, State } from "../../state/state.js";
import type { Command } from "../run/command.js";

export async function editState(
  command: Command,
  edit: (state: State, journal: Journal) => string | Promise<string>,
): Promise<RunStatus> {
  const store = await command.open("write");
  const { state } = store;
  const edited = state.copy();
  const summary = await edit(edited, store.journal);
  const effects: Effect[] = [...differences(state, edited), ...owedDifferences(state, edited)];
  if (effects.length) effects.push({ kind: "supersede" });
  const { lineage, serial } = edited;
  if (lineage !== state.lineage || serial !== state.serial) effects.push({ kind: "identify", lineage, serial });
  (await command.begin(store)).log.record(runEvent("state.edited", { summary }), effects);
  return "succeeded";
}
