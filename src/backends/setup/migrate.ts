import { ulid } from "ulid";
import type { RunEventData } from "../../records/event-data.js";
import { readEvents, runEvent } from "../../records/events.js";
import { type RunFacts, runFacts } from "../../records/run-facts.js";
import { differences, owedDifferences, stateDigest } from "../../state/difference.js";
import { type Effect, State } from "../../state/state.js";
import type { Backend, OpenOptions, StateStore } from "../../store/store.js";
import { DiagnosticError, diagnosticsOf, fail, hasErrors } from "../../syntax/diagnostic.js";
import { ciJobOf } from "../../system/ci-job.js";
import type { Environment } from "../../system/environment.js";
import { LOCKED } from "../locking/lock.js";
import { DEFAULT_WORKSPACE, findWorkspaces, hasWorkspace } from "../workspace.js";

export interface MigrationOptions extends Pick<OpenOptions, "lock" | "lockTimeoutMilliseconds"> {
  readonly directory: string;
  readonly environment: Environment;
  readonly notes?: RunFacts["notes"];
  readonly forceCopy: boolean;
  confirm?(question: string): Promise<boolean>;
  report(line: string): void;
}

export interface Migration {
  readonly source: Backend;
  readonly target: Backend;
  /** The workspace that is selected. */
  readonly selected: string;
  readonly emptiesSource: boolean;
  /** For a target with a single state: the one workspace that goes there. */
  readonly only?: string;
}

/** One side of a migration, seen without its lock. */
interface Side {
  readonly state: State;
  /** The journal has changes that the exported state lacks. */
  readonly isBehind: boolean;
  /** The last migration into it, with the digest of what that copied. */
  readonly copy?: { readonly run: string; readonly digest?: string };
}

const OPERATION = "migrate";
const COPIED = "Copied the state from another backend.";

const isEmpty = ({ objects, outputs, doubts }: State): boolean => objects.size + outputs.size + doubts.size === 0;

async function using<Result>(store: StateStore, use: (store: StateStore) => Promise<Result>): Promise<Result> {
  try {
    return await use(store);
  } finally {
    await store.close();
  }
}

const isSame = (a: State, b: State): boolean => differences(a, b).length === 0;

async function peek(backend: Backend, workspace: string): Promise<Side> {
  const exported = await backend.readState(workspace);
  const look = async (keep?: "file"): Promise<Side> =>
    using(
      await backend.open(workspace, { access: "read", operation: OPERATION, history: true, keep }),
      async (store) => {
        const { state, journal } = store;
        const event = [...readEvents(journal, { name: "state.edited" })].findLast(
          ({ data }) => data.summary === COPIED,
        );
        const file = Object.assign(exported ?? new State(), { doubts: state.doubts });
        const isBehind = file.lineage !== state.lineage || !isSame(file, state);
        return { state, isBehind, copy: event && { run: event.run, digest: event.data.digest } };
      },
    );
  // Terraform leaves an empty file where it has moved a state away, which the journal would take for damage.
  return look().catch((caught: unknown) =>
    exported || !(caught instanceof DiagnosticError) ? Promise.reject(caught) : look("file"),
  );
}

async function recordChange(
  store: StateStore,
  workspace: string,
  { directory, environment, notes }: MigrationOptions,
  data: RunEventData["state.edited"],
  to: State,
): Promise<void> {
  const own = { operation: OPERATION, command: "cairn init", notes, ...ciJobOf(environment, directory) };
  const run = store.beginRun(ulid(), runFacts({ directory, workspace }, own));
  const identity: Effect = { kind: "identify", lineage: to.lineage, serial: to.serial };
  store.state.openTofuProviders = to.openTofuProviders;
  const effects = [...differences(store.state, to), ...owedDifferences(store.state, to)];
  run.record(runEvent("state.edited", data), [...effects, identity, { kind: "supersede" }]);
  const { diagnostics } = await run.finish("succeeded", {});
  if (hasErrors(diagnostics)) throw new DiagnosticError(diagnostics);
}

async function isApproved(question: string, { forceCopy, confirm }: MigrationOptions): Promise<boolean> {
  if (forceCopy) return true;
  if (!confirm) fail("Moving the state needs an answer", `${question}\nRun init where it can ask, or add -force-copy.`);
  return confirm(question);
}

const writing = ({ lock, lockTimeoutMilliseconds }: MigrationOptions): OpenOptions => ({
  access: "write",
  operation: OPERATION,
  lock,
  lockTimeoutMilliseconds,
});

/** Adds a way out to a refused lock. The usual advice fails here: force-unlock knows the new backend only after init. */
function explainLock(caught: unknown): never {
  const advice = "\nIf an earlier attempt of this init left that lock, add -lock=false now, and force it afterwards.";
  throw new DiagnosticError(
    diagnosticsOf(caught).map((item) => (item.summary === LOCKED ? { ...item, detail: item.detail + advice } : item)),
  );
}

function requireUnchanged(store: StateStore, seen: Side, workspace: string): void {
  if (isSame(store.state, seen.state)) return;
  fail("The state has changed meanwhile", `Another run has just changed workspace "${workspace}". Run init again.`);
}

/** Writes out what an earlier attempt has only journalled. */
async function exportLate(backend: Backend, workspace: string, options: MigrationOptions): Promise<void> {
  await using(await backend.open(workspace, writing(options)).catch(explainLock), (store) =>
    recordChange(store, workspace, options, { summary: "Exported the state." }, store.state),
  );
}

function empty(store: StateStore, workspace: string, options: MigrationOptions): Promise<void> {
  const emptied = Object.assign(new State(), { lineage: store.state.lineage, serial: store.state.serial });
  return recordChange(store, workspace, options, { summary: "Moved the state to another backend." }, emptied);
}

/** The move of one workspace. An attempt may have ended after any of its steps, so each is judged by what is there. */
class WorkspaceMove {
  constructor(
    private readonly migration: Migration,
    private readonly from: string,
    private readonly to: string,
    private readonly options: MigrationOptions,
  ) {}

  async run(): Promise<void> {
    const { migration, from, to, options } = this;
    const { source, target, emptiesSource } = migration;
    const ours = await peek(source, from);
    if (isEmpty(ours.state)) {
      if (emptiesSource && ours.isBehind) await exportLate(source, from, options);
      // An empty workspace is still created, or init would find it gone and select the default one.
      if (!(await hasWorkspace(target, to))) await target.createWorkspace(to);
      return;
    }
    const theirs = await peek(target, to);
    const isRelated = [theirs.state.lineage, ""].includes(ours.state.lineage);
    // Equal states need no copy. That also covers two settings that name one place, whose lock cannot be taken twice.
    const isEqual = isRelated && isSame(theirs.state, ours.state);
    const hasMovedOn = isRelated && !isEmpty(theirs.state) && theirs.copy?.digest === stateDigest(ours.state);
    if (!isEqual && !hasMovedOn) return this.#copy(ours, theirs);
    if (!isEqual)
      options.report(`Workspace "${from}" was copied before, and the new backend's later changes are kept.`);
    await this.#complete(ours, theirs);
  }

  async #copy(ours: Side, theirs: Side): Promise<void> {
    const { migration, from, to, options } = this;
    const { report } = options;
    const [size, theirSize] = [ours, theirs].map(({ state }) => state.objects.size);
    const question = isEmpty(theirs.state)
      ? `Copy the state of workspace "${from}" (${size} objects) to the new backend?`
      : `The new backend already has a state for workspace "${to}" (${theirSize} objects). Replace it with the old backend's (${size} objects)?`;
    if (!(await isApproved(question, options))) {
      report(
        `The state of workspace "${from}" stays with the old backend, and the new one does not manage its objects.`,
      );
      return;
    }
    await using(await migration.source.open(from, writing(options)), async (old) => {
      await using(
        await migration.target.open(to, { ...writing(options), keep: "file" }).catch(explainLock),
        (store) => {
          requireUnchanged(store, theirs, to);
          return recordChange(store, to, options, { summary: COPIED, digest: stateDigest(old.state) }, old.state);
        },
      );
      report(`Copied the state of workspace "${from}". Its history stays with the old backend.`);
      if (old.state.undertaking?.status === "open") report("Its unfinished run cannot be resumed here: apply again.");
      if (migration.emptiesSource) await empty(old, from, options);
    });
  }

  /** Does what an earlier attempt left undone after it had journalled the copy. */
  async #complete(ours: Side, { isBehind, copy }: Side): Promise<void> {
    const { migration, from, to, options } = this;
    if (isBehind) {
      await exportLate(migration.target, to, options);
      options.report(`Completed the copy of workspace "${from}".`);
    }
    if (!migration.emptiesSource || !copy) return;
    await using(await migration.source.open(from, writing(options)), async (old) => {
      // If the source's journal holds the run that made the copy, source and target are one state: do not empty it.
      if (old.journal.run(copy.run)) return;
      requireUnchanged(old, ours, from);
      await empty(old, from, options);
    });
  }
}

/** Copies each workspace's state, doubts included, as a journalled run of the new backend. */
export async function migrateStates(migration: Migration, options: MigrationOptions): Promise<void> {
  const { source, only } = migration;
  const { names: workspaces, warning } = await findWorkspaces(source, migration.selected);
  if (warning)
    options.report(`The old backend may not be listed, so any workspace but ${workspaces.join(" and ")} stays behind.`);
  if (only === undefined) {
    for (const workspace of workspaces) await new WorkspaceMove(migration, workspace, workspace, options).run();
    return;
  }
  const others = workspaces.filter((workspace) => workspace !== only);
  if (others.length > 0)
    options.report(`The new backend has no workspaces, so these stay behind: ${others.join(", ")}.`);
  if (workspaces.includes(only)) await new WorkspaceMove(migration, only, DEFAULT_WORKSPACE, options).run();
}
