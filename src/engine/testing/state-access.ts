import { stateFileBackend } from "../../backends/drivers/local/local.js";
import { shownPath } from "../../backends/journal-files/open.js";
import { formatInstance } from "../../config/address-text.js";
import { historyOf } from "../../history/history.js";
import { sortedObjects } from "../../plan/json/state.js";
import { shownIdOf } from "../../state/object-secrets.js";
import type { StateStore } from "../../store/store.js";
import type { RunOptions } from "../api.js";
import { Command } from "../run/command.js";
import type { ProjectFolder } from "../run/project-folder.js";
import type { Leftover } from "./results.js";
import type { TestState } from "./states.js";
import { readTeardownInputs, type TeardownInputs } from "./teardown-inputs.js";

function heldIn(store: StateStore): Pick<Leftover, "objects" | "doubts"> {
  const managed = sortedObjects(store.state).filter(({ address }) => address.mode === "managed");
  const history = historyOf(store);
  return {
    objects: managed.map((it) => ({ instance: formatInstance(it.address), deposed: it.deposed, id: shownIdOf(it) })),
    doubts: [...store.state.doubts.values()].map((doubt) => history.masking.maskDoubt(doubt)),
  };
}

/** The way to one state of a test, in place of the module's own backend, which no test touches. */
export class StateAccess {
  /** As messages show it. */
  readonly statePath: string;

  constructor(
    private readonly folder: ProjectFolder,
    readonly state: TestState,
  ) {
    this.statePath = shownPath(folder.host.directory, state.path);
  }

  /** The journal records the command with the file's name and the run's. */
  command(operation: string, run: string | undefined, options: RunOptions, workspace?: string): Command {
    const notes = { ...options.notes, test: this.state.file, ...(run && { run }) };
    const folder = this.folder.withBackend(stateFileBackend(this.folder.backendHost, this.state.path), workspace);
    return new Command(folder, operation, { ...options, notes }, { next: () => {} });
  }

  /** What the state still holds, if anything, with what was stored to destroy it. */
  async remains(): Promise<{ readonly left: Leftover; readonly inputs: TeardownInputs } | undefined> {
    const backend = stateFileBackend(this.folder.backendHost, this.state.path);
    const store = await backend.open("default", { access: "read", operation: "read" });
    try {
      const held = heldIn(store);
      if (held.objects.length + held.doubts.length === 0) return undefined;
      const { statePath, state } = this;
      const inputs = await readTeardownInputs(store, statePath);
      return { left: { ...held, file: state.file, run: inputs.snapshot.test?.run ?? "", statePath }, inputs };
    } finally {
      await store.close();
    }
  }
}
