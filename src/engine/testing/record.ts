import type { Occurrence, OccurrenceSearch } from "../../../journal/occurrences.js";
import { clearFile } from "../../../journal/redact.js";
import { runEvent } from "../../records/events.js";
import { differences } from "../../state/difference.js";
import { State } from "../../state/state.js";
import { journalSearch } from "../../store/redaction/journal-search.js";
import { spoiltBy } from "../../store/redaction/structure.js";
import type { StateStore } from "../../store/store.js";
import type { Diagnostic } from "../../syntax/diagnostic.js";
import { onDiskAsync } from "../../system/faults.js";
import { placeholderFor } from "../../values/placeholder.js";
import { SecretSearch, SHORTEST_SECRET } from "../../values/secret-search.js";
import type { StateAccess } from "./state-access.js";

const PLACEHOLDER = placeholderFor("", []);

interface Found {
  readonly search: OccurrenceSearch;
  readonly occurrences: readonly Occurrence[];
  /** Whether cutting them out would leave a past that cannot be read. */
  readonly spoils: boolean;
}

function findingsOf({ journal }: StateStore, secrets: readonly string[]): Found {
  const search = journalSearch(journal, new SecretSearch(secrets));
  const occurrences = [...search.occurrences({ after: 0, until: journal.last()?.seq ?? 0 })];
  return { search, occurrences, spoils: spoiltBy(journal, search, occurrences, PLACEHOLDER) !== undefined };
}

/** Leaves out each "secret" that is also one of cairn's or a provider's words. They are found by halving. */
function cuttable(store: StateStore, secrets: readonly string[]): readonly string[] {
  if (secrets.length === 0 || !findingsOf(store, secrets).spoils) return secrets;
  const half = Math.floor(secrets.length / 2);
  return half === 0 ? [] : [...cuttable(store, secrets.slice(0, half)), ...cuttable(store, secrets.slice(half))];
}

/** Takes these secrets out of the journal of a state that has been torn down, and erases the files beside it. */
export async function redactRecord(access: StateAccess, known: Iterable<string>): Promise<readonly Diagnostic[]> {
  const command = access.command("journal redact", undefined, {});
  const longEnough = [...new Set(known)].filter((secret) => secret.replace(/\s/g, "").length >= SHORTEST_SECRET);
  const { diagnostics } = await command.perform(async () => {
    const store = await command.open("write", undefined, { leavesStateFile: true });
    const { sideFiles } = store.storage;
    const secrets = cuttable(store, longEnough);
    if (secrets.length > 0 && findingsOf(store, secrets).occurrences.length > 0) {
      const { log } = await command.begin(store);
      // The redaction begins with a snapshot, and the outputs of a state with no object have not been destroyed.
      log.record(runEvent("state.edited", { summary: "The test is over" }), differences(store.state, new State()));
      await log.durable();
      const { search, occurrences } = findingsOf(store, secrets);
      await log.recordRedaction(search.changesFor(occurrences, PLACEHOLDER), PLACEHOLDER);
    }
    await onDiskAsync("A failed test's journal cannot be cleared of secrets", async () => {
      clearFile(store.journal.tables);
      for (const name of await sideFiles.list()) await sideFiles.remove(name);
    });
    return "succeeded";
  });
  return diagnostics;
}
