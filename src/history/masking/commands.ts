import type { RunFacts } from "../../records/run-facts.js";

const NAME = String.raw`[\p{L}\p{N}_][\p{L}\p{N}_-]*(?:\[(?:\d+|"(?:\\.|[^"\\])*")\])?`;
const ADDRESS = String.raw`${NAME}(?:\.${NAME})+`;

/** Finds the id in a recorded command. Its words were joined with spaces and an id may hold some, so the match is greedy. */
const IMPORT_IDS = new Map([
  ["import", new RegExp(`^(cairn import (?:.*? )??${ADDRESS} )(.+)()$`, "su")],
  ["resolve", new RegExp(`^(cairn resolve (?:.*? )??-adopt=)(.+)( ${ADDRESS})$`, "su")],
]);

type Recorded = Pick<RunFacts, "operation" | "command">;

/** A command as it may be shown. The journal's older rows have the id of an import in full. */
export function shownCommand({ operation, command }: Recorded): string {
  const [, before, id, after] = IMPORT_IDS.get(operation)?.exec(command) ?? [];
  return id === undefined || /^\.\.\.( |$)/.test(id) ? command : `${before}...${after}`;
}

/** The id that a recorded command imported by, with and without the flags that may have followed it. */
export function importIdsIn({ operation, command }: Recorded): string[] {
  const [, , id] = IMPORT_IDS.get(operation)?.exec(command) ?? [];
  return id === undefined || id.startsWith("...") ? [] : [id, id.replace(/ -[a-z].*/s, "")];
}
