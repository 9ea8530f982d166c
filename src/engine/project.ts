import { Subject } from "rxjs";
import type { JournalEvent } from "../../journal/event.js";
import type { RunStatus } from "../records/run-facts.js";
import type { Pruned } from "../store/store.js";
import { refuseWindows } from "../system/platform.js";
import type { Project, ProjectOptions, ProjectReader, RunOptions, RunResult } from "./api.js";
import { abandon } from "./commands/abandon.js";
import { apply } from "./commands/apply.js";
import { applyPlan } from "./commands/apply-plan.js";
import { drift } from "./commands/drift.js";
import { editState } from "./commands/edit-state.js";
import { importInto } from "./commands/import.js";
import { plan } from "./commands/plan.js";
import { prune } from "./commands/prune-journal.js";
import { readerOf } from "./commands/read.js";
import { resolve } from "./commands/resolve.js";
import { resume } from "./commands/resume.js";
import { rollback } from "./commands/rollback.js";
import { validateFolder } from "./commands/validate.js";
import { Command } from "./run/command.js";
import { ProjectFolder } from "./run/project-folder.js";

/** What the journal calls an apply in each mode. */
const OPERATION_NAMES = { normal: "apply", destroy: "destroy", "refresh-only": "refresh" } as const;

/** Opens a folder. Nothing is read or started until a method is called, and each call ends all that it started. */
export function openProject(projectOptions: ProjectOptions): Project & ProjectReader {
  refuseWindows();
  const folder = new ProjectFolder(projectOptions);
  const events = new Subject<JournalEvent>();
  const perform = (
    operation: string,
    options: RunOptions,
    body: (command: Command) => Promise<RunStatus>,
  ): Promise<RunResult> => {
    const command = new Command(folder, operation, options, events);
    return command.perform(() => body(command));
  };
  return {
    ...readerOf(folder),
    workspace: folder.host.workspace,
    events: events.asObservable(),
    validate: (options) => validateFolder(folder, options),
    plan: (options = {}) =>
      plan((onCachedSchema) => new Command(folder.withCachedSchemas(onCachedSchema), "plan", options, events), options),
    apply: (options = {}) =>
      perform(OPERATION_NAMES[options.mode ?? "normal"], options, (command) => apply(command, options)),
    applyPlan: (saved, options = {}) =>
      perform(OPERATION_NAMES[saved.settings.mode], options, (command) => applyPlan(command, saved, options)),
    resume: (options = {}) => perform("resume", options, (command) => resume(command, options)),
    rollback: (options = {}) =>
      perform("rollback", { ...options, history: true }, (command) => rollback(command, options)),
    abandon: (options = {}) =>
      perform("abandon", { ...options, history: true }, (command) => abandon(command, options)),
    resolve: (addresses, answer, options = {}) =>
      perform("resolve", options, (command) => resolve(command, [addresses].flat(), answer)),
    import: (address, id, options = {}) => perform("import", options, (command) => importInto(command, address, id)),
    async query(options = {}) {
      const { query } = await import("./commands/query.js");
      const command = new Command(
        new ProjectFolder({ ...projectOptions, readsQueries: true }),
        "query",
        options,
        events,
      );
      return command.perform(() => query(command, options));
    },
    drift: (options = {}) => drift(new Command(folder, "drift", { ...options, history: true }, events)),
    editState: (operation, edit, options = {}) => perform(operation, options, (command) => editState(command, edit)),
    async pruneJournal(before, options = {}) {
      let pruned: Pruned | undefined;
      const result = await perform("journal prune", { ...options, history: true }, async (command) => {
        pruned = await prune(command, before, options);
        return pruned ? "succeeded" : "cancelled";
      });
      return { ...result, pruned };
    },
    async redactJournal(secret, options = {}) {
      const { redact } = await import("./commands/redact-journal.js");
      const command = new Command(folder, "journal redact", { ...options, history: true }, events);
      return redact(command, secret, options);
    },
  };
}
