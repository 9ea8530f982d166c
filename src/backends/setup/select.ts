import type { Backend } from "../../store/store.js";
import { fail } from "../../syntax/diagnostic.js";
import type { Block } from "../../syntax/tree.js";
import { unmarkDeep } from "../../values/construct.js";
import type { Value } from "../../values/value.js";
import type { BackendHost } from "../definition.js";
import { gatherLooseJournals } from "../journal-files/paths.js";
import { choiceOfBlock, choiceOfValue, loadBackend } from "./choice.js";
import { hashOf, isSameChoice, readRecord } from "./record.js";

export interface SelectOptions extends BackendHost {
  /** The root module's `backend` block. */
  readonly block?: Block;
  /** The configuration cannot be read, so whatever was initialised stands. */
  readonly isBlockUnknown?: boolean;
}

export const CHANGE_ADVICE =
  'Run "cairn init -migrate-state" to take the state along, or "cairn init -reconfigure" to leave it where it is.';

/** The backend that either tool's `init` set up, provided that the configuration still asks for it. */
export async function selectBackend(options: SelectOptions): Promise<Backend> {
  const { directory, dataDirectory, block } = options;
  gatherLooseJournals(options);
  const wanted = block && choiceOfBlock(block, directory);
  const record = readRecord(dataDirectory);
  if (!record) {
    if (!wanted) return loadBackend(undefined, options);
    fail(
      "The backend is not initialised",
      `Run "cairn init" to set up the ${wanted.type} backend.`,
      block?.headerRange,
    );
  }
  if (options.isBlockUnknown) return loadBackend(record.choice(), options);
  if (!wanted) {
    fail(
      "The backend has been removed",
      `This folder was initialised with the ${record.type} backend. ${CHANGE_ADVICE}`,
    );
  }
  if (record.type !== wanted.type || (record.hash !== hashOf(wanted) && !isSameChoice(record.choice(), wanted))) {
    fail(
      "The backend has changed",
      `Its block is not as it was at the last init. ${CHANGE_ADVICE}`,
      block?.headerRange,
    );
  }
  return loadBackend(record.choice(), options);
}

/** For `terraform_remote_state`. */
export const backendFromSettings = async (type: string, settings: Value, host: BackendHost): Promise<Backend> =>
  loadBackend(choiceOfValue(type, unmarkDeep(settings)), host);
