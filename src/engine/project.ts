import { Subject } from "rxjs";
import type { JournalEvent } from "../../journal/event.js";
import type { Pruned, RunStatus } from "../backends/store.js";
import { findCycles } from "../graph/cycles.js";
import { buildDeclarations } from "../graph/declarations.js";
import { type Diagnostic, DiagnosticError, diagnosticsOf, hasErrors } from "../syntax/diagnostic.js";
import type { Project, ProjectOptions, ProjectReader, RunOptions, RunResult } from "./api.js";
import { planOnCachedSchemas } from "./cached-schemas.js";
import { Command } from "./command.js";
import { inspect } from "./inspection.js";
import { neededProviders, Place } from "./place.js";
import { prune } from "./pruning.js";
import { statusOf } from "./recovery/history.js";
import { orphansOf } from "./recovery/orphans.js";
import { resolve, resume } from "./recovery/resume.js";
import { editState, importInto } from "./state-edits.js";
import { valuesIn } from "./stored-objects.js";
import { validate } from "./validation.js";
import { gatherVariables } from "./variables.js";
import { apply, applyPlan, plan } from "./workflows.js";

/** Opens a folder. Nothing is read or started until a method is called, and each call ends all that it started. */
export function openProject(projectOptions: ProjectOptions): Project & ProjectReader {
  const place = new Place(projectOptions);
  const events = new Subject<JournalEvent>();
  const perform = (
    operation: string,
    options: RunOptions,
    body: (command: Command) => Promise<RunStatus>,
  ): Promise<RunResult> => {
    const command = new Command(place, operation, options, events);
    return command.perform(() => body(command));
  };
  const applyName = (mode?: string): string =>
    mode === "destroy" ? "destroy" : mode === "refresh-only" ? "refresh" : "apply";
  return {
    ...readerOf(place),
    workspace: place.host.workspace,
    events: events.asObservable(),
    validate: () => validateIn(place),
    plan: (options = {}) =>
      planOnCachedSchemas((onCachedSchema) => {
        const command = new Command(place.withCachedSchemas(onCachedSchema), "plan", options, events);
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

async function validateIn(place: Place): Promise<Diagnostic[]> {
  const diagnostics: Diagnostic[] = [];
  const warn = (found: readonly Diagnostic[]): void => void diagnostics.push(...found);
  try {
    warn(
      await place.withSession(
        { configuration: place.configuration(place.options, warn), variables: new Map(), options: {}, warn },
        validate,
      ),
    );
  } catch (caught) {
    warn(diagnosticsOf(caught));
  }
  return diagnostics;
}

function readerOf(place: Place): ProjectReader {
  const reading: ProjectReader["reading"] = async (use, { history } = {}) => {
    const backend = await place.backend(undefined, history);
    const store = await backend.open(place.host.workspace, { access: "read", operation: "read", history });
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
    backend: () => place.backend(),
    configuration: async () => place.configuration(),
    async schemas(sources) {
      const required = sources
        ? new Map([...sources].map((source) => [source, []]))
        : neededProviders(place.configuration(), await state());
      const providers = await place.providers(required);
      return providers.schemas().finally(() => providers.close());
    },
    async graph() {
      const declarations = buildDeclarations(place.configuration().root, new Map());
      const problems = [...declarations.values()].flatMap(({ diagnostics }) => diagnostics);
      if (hasErrors(problems)) throw new DiagnosticError([...problems, ...findCycles(declarations)]);
      return new Map(
        [...declarations.values()].map(({ id, needs }) => [id, [...new Set(needs.map((need) => need.id))]]),
      );
    },
    async evaluating(options, use) {
      const configuration = place.configuration(options);
      const { values: variables, diagnostics } = gatherVariables(place.host, configuration.root.module, options);
      if (hasErrors(diagnostics)) throw new DiagnosticError(diagnostics);
      const current = await state();
      return place.withSession({ configuration, variables, options, state: current }, async (session) => {
        const inspection = await inspect(session, {
          objects: current.objects.values(),
          lookUp: valuesIn(session, current),
        });
        return use((work) => inspection.evaluate(() => work(inspection.scopeAt([]))));
      });
    },
  };
}
