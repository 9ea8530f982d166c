import { Subject } from "rxjs";
import type { JournalEvent } from "../../journal/event.js";
import { findCycles } from "../graph/cycles.js";
import { buildDeclarations } from "../graph/declarations.js";
import { statusOf } from "../history/status.js";
import type { RunStatus } from "../records/run-facts.js";
import type { Pruned } from "../store/store.js";
import { type Diagnostic, DiagnosticError, diagnosticsOf, hasErrors } from "../syntax/diagnostic.js";
import type { Project, ProjectOptions, ProjectReader, RunOptions, RunResult } from "./api.js";
import { inspect } from "./checking/inspection.js";
import { validate } from "./checking/validation.js";
import { apply, applyPlan, plan } from "./commands/apply.js";
import { planOnCachedSchemas } from "./commands/cached-schemas.js";
import { editState, importInto } from "./commands/edit-state.js";
import { prune } from "./commands/prune-journal.js";
import { resolve, resume } from "./commands/resume.js";
import { gatherVariables } from "./modules/variables.js";
import { orphansOf } from "./recovery/orphans.js";
import { valuesIn } from "./resources/stored-objects.js";
import { Command } from "./run/command.js";
import { neededProviders, ProjectFolder } from "./run/project-folder.js";

/** Opens a folder. Nothing is read or started until a method is called, and each call ends all that it started. */
export function openProject(projectOptions: ProjectOptions): Project & ProjectReader {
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
  const applyName = (mode?: string): string =>
    mode === "destroy" ? "destroy" : mode === "refresh-only" ? "refresh" : "apply";
  return {
    ...readerOf(folder),
    workspace: folder.host.workspace,
    events: events.asObservable(),
    validate: () => validateIn(folder),
    plan: (options = {}) =>
      planOnCachedSchemas((onCachedSchema) => {
        const command = new Command(folder.withCachedSchemas(onCachedSchema), "plan", options, events);
        return command.perform(() => plan(command, options));
      }),
    apply: (options = {}) => perform(applyName(options.mode), options, (command) => apply(command, options)),
    applyPlan: (saved, options = {}) =>
      perform(applyName(saved.settings.mode), options, (command) => applyPlan(command, saved, options)),
    resume: (options = {}) => perform("resume", options, (command) => resume(command, options)),
    resolve: (address, answer, options = {}) =>
      perform("resolve", options, (command) => resolve(command, address, answer)),
    import: (address, id, options = {}) => perform("import", options, (command) => importInto(command, address, id)),
    editState: (operation, edit, options = {}) => perform(operation, options, (command) => editState(command, edit)),
    async pruneJournal(before, options = {}) {
      let pruned: Pruned | undefined;
      const result = await perform("journal prune", { ...options, history: true }, async (command) => {
        pruned = await prune(command, before, options);
        return pruned ? "succeeded" : "cancelled";
      });
      return { ...result, pruned };
    },
  };
}

async function validateIn(folder: ProjectFolder): Promise<Diagnostic[]> {
  const diagnostics: Diagnostic[] = [];
  const warn = (found: readonly Diagnostic[]): void => void diagnostics.push(...found);
  try {
    warn(
      await folder.withContext(
        { configuration: folder.configuration(folder.options, warn), variables: new Map(), options: {}, warn },
        validate,
      ),
    );
  } catch (caught) {
    warn(diagnosticsOf(caught));
  }
  return diagnostics;
}

function readerOf(folder: ProjectFolder): ProjectReader {
  const reading: ProjectReader["reading"] = async (use, { history } = {}) => {
    const backend = await folder.backend(undefined, history);
    const store = await backend.open(folder.host.workspace, { access: "read", operation: "read", history });
    try {
      return await use(store);
    } finally {
      await store.close();
    }
  };
  const state: ProjectReader["state"] = () => reading((store) => store.state);
  return {
    reading,
    state,
    status: () => reading((store) => ({ ...statusOf(store), orphans: orphansOf(store) })),
    backend: () => folder.backend(),
    configuration: async () => folder.configuration(),
    async schemas(sources) {
      const required = sources
        ? new Map([...sources].map((source) => [source, []]))
        : neededProviders(folder.configuration(), await state());
      const providers = await folder.providers(required);
      return providers.schemas().finally(() => providers.close());
    },
    async graph() {
      const declarations = buildDeclarations(folder.configuration().root, new Map());
      const problems = [...declarations.values()].flatMap(({ diagnostics }) => diagnostics);
      if (hasErrors(problems)) throw new DiagnosticError([...problems, ...findCycles(declarations)]);
      return new Map(
        [...declarations.values()].map(({ id, needs }) => [id, [...new Set(needs.map((need) => need.id))]]),
      );
    },
    async evaluating(options, use) {
      const configuration = folder.configuration(options);
      const { values: variables, diagnostics } = gatherVariables(folder.host, configuration.root.module, options);
      if (hasErrors(diagnostics)) throw new DiagnosticError(diagnostics);
      const current = await state();
      return folder.withContext({ configuration, variables, options, state: current }, async (context) => {
        const inspection = await inspect(context, {
          objects: current.objects.values(),
          lookUp: valuesIn(context, current),
        });
        return use((work) => inspection.evaluate(() => work(inspection.scopeAt([]))));
      });
    },
  };
}
