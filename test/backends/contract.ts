import { describe, expect, test } from "vitest";
import { NO_ENCRYPTION } from "../../journal/encryption.js";
import type { BackendCapabilities, BackendHost } from "../../src/backends/definition.js";
import type { Backend } from "../../src/store/store.js";
import { apply, begin, complete, hostIn, intend, interrupt, namesIn, open, scratchFolder, withObject } from "./runs.js";
import { type Contents, filesUnder, holdersOf, scrambler } from "./scrambler.js";

/** A new and empty place for states. */
export interface StoreUnderTest {
  /** The backend as the machine that `host` describes sees it. */
  connect(host: BackendHost): Promise<Backend>;
  /** These two play another tool, on the default workspace. */
  readState(): Promise<string | undefined>;
  writeState(text: string): Promise<void>;
  /** All that the store holds, earlier versions included. */
  contents(): Promise<Contents>;
}

/** What the contract must know of one driver. */
export interface ContractEntry extends BackendCapabilities {
  /** One for each way in which the driver can be set up. */
  readonly stores: Record<string, () => Promise<StoreUnderTest>>;
  /** It runs under test/services, and not in `npm test`. */
  readonly needsServers?: boolean;
  /** How a refusal names a lock that this process has taken for "destroy". */
  readonly holder: RegExp;
  /** Whether its lock is a record that lapses, so that a refusal does not advise forcing it. */
  readonly hasLease?: boolean;
  /** Where a lock cannot be forced: what the backend says. */
  readonly refusesForce?: RegExp;
}

const exportedText = async (store: StoreUnderTest): Promise<string> =>
  (await store.readState()) ?? expect.unreachable("the store holds no state");

/** A new store, and any number of machines that use it. */
async function team(newStore: () => Promise<StoreUnderTest>, encryption = NO_ENCRYPTION) {
  const store = await newStore();
  const folders: string[] = [];
  return {
    store,
    machine() {
      const folder = scratchFolder();
      folders.push(folder);
      return store.connect(hostIn(folder, { encryption }));
    },
    /** What holds a text, in the store or on any machine. */
    holdersOf: async (text: string) => holdersOf(text, await store.contents(), ...folders.map(filesUnder)),
  };
}

const exported = async (backend: Backend, workspace = "default") =>
  namesIn((await backend.readState(workspace))?.objects);

const inWorkspace = (backend: Backend, name: string): Backend => ({
  ...backend,
  open: (_, options) => backend.open(name, options),
});

type NewTeam = (encryption?: BackendHost["encryption"]) => ReturnType<typeof team>;

function stateContract(newTeam: NewTeam): void {
  test("a new store has the default workspace and no state, and reading it makes none", async () => {
    const { store, machine } = await newTeam();
    const backend = await machine();
    const { state } = await open(backend, { access: "read" });
    expect([state.objects.size, await backend.listWorkspaces()]).toEqual([0, ["default"]]);
    expect([await backend.readState("default"), await store.readState()]).toEqual([undefined, undefined]);
  });

  test("machines take turns on one state, which another tool can read and change", async () => {
    const { store, machine } = await newTeam();
    const [first, second] = [await machine(), await machine()];
    await apply(first, ["a"]);
    const { lineage, serial } = JSON.parse(await exportedText(store));
    await apply(second, ["b"]);
    await store.writeState(withObject(await exportedText(store), "theirs"));
    await apply(first, ["c"]);
    expect(await exported(second)).toEqual(["a", "b", "c", "theirs"]);
    const last = JSON.parse(await exportedText(store));
    expect([last.lineage, last.serial >= serial + 3]).toEqual([lineage, true]);
    expect((await open(first, { access: "read", history: true })).journal.verify().problem).toBeUndefined();
  });

  test("a state that another tool has written during a run is not overwritten", async () => {
    const { store, machine } = await newTeam();
    await apply(await machine(), ["old"]);
    const { run } = await begin(await machine());
    intend(run, "a");
    await run.durable();
    const theirs = withObject(await exportedText(store), "theirs");
    await store.writeState(theirs);
    complete(run, "a");
    expect((await run.finish("succeeded", {})).diagnostics[0]?.detail).toMatch(/somebody else changed it/);
    expect(await store.readState()).toBe(theirs);
  });
}

function journalContract(newTeam: NewTeam, { holdsJournal }: ContractEntry): void {
  test("an interrupted run leaves its work, its doubts and its secrets, which go once it is over", async () => {
    const { machine, holdersOf } = await newTeam();
    const first = await machine();
    const run = await interrupt(first, "done", "doubted");
    const successor = holdsJournal ? await machine() : first;
    const store = await open(successor);
    expect([namesIn(store.state.objects), namesIn(store.state.doubts)]).toEqual([["done"], ["doubted"]]);
    await store.beginRun("resolve", {}).finish("succeeded", {});
    expect([store.state.undertaking?.runs, await store.readSecret(run, "variables")]).toEqual([[run], "hunter2"]);
    await store.close();
    await apply(successor, []);
    expect(await (await open(successor, { access: "read" })).readSecret(run, "variables")).toBeUndefined();
    expect(await holdersOf("hunter2")).toEqual([]);
  });

  test.skipIf(holdsJournal)("each run says that the journal stays here, and no other machine has it", async () => {
    const { machine } = await newTeam();
    await interrupt(await machine(), "done", "doubted");
    const { state, warnings } = await open(await machine());
    expect([state.doubts.size, warnings[0]?.summary]).toEqual([0, "The journal stays on this machine"]);
  });

  test("what is pruned is stored nowhere, and the rest verifies", async () => {
    const { machine, holdersOf } = await newTeam();
    const backend = await machine();
    const { store, run } = await begin(backend);
    run.record({ name: "run.inputs", values: { configuration: "old literal" } }, [{ kind: "supersede" }]);
    await run.finish("succeeded", {});
    expect(await holdersOf("old literal")).not.toEqual([]);
    await store.close();
    const again = await open(backend, { history: true });
    const pruning = again.beginRun("prune", {});
    await pruning.prune(Number.MAX_SAFE_INTEGER);
    await pruning.finish("succeeded", {});
    expect(again.journal.verify().problem).toBeUndefined();
    expect(await holdersOf("old literal")).toEqual([]);
  });

  test("all that is stored passes through the encryption, and reads back", async () => {
    const { machine, holdersOf } = await newTeam(scrambler());
    const first = await machine();
    await apply(first, ["anvil"]);
    await apply(first, ["b"]);
    const run = await interrupt(first, "c", "doubted");
    // These are in a value and the state, in an event's data, and in a side file.
    for (const text of ["anvil-1", '"operation"', "hunter2"]) expect(await holdersOf(text), text).toEqual([]);

    const store = await open(holdsJournal ? await machine() : first, { history: true });
    expect([namesIn(store.state.objects), await exported(first)]).toEqual([
      ["anvil", "b", "c"],
      ["anvil", "b"],
    ]);
    expect([await store.readSecret(run, "variables"), store.journal.run(run)?.facts.operation]).toEqual([
      "hunter2",
      "apply",
    ]);
    expect(store.journal.verify().problem).toBeUndefined();
  });
}

function lockContract(newTeam: NewTeam, { holder, holdsJournal, hasLease, refusesForce }: ContractEntry): void {
  test("the lock names its holder to writers and plans, and lets in readers and those who take no lock", async () => {
    const { machine } = await newTeam();
    await (holdsJournal ? interrupt(await machine(), "a", "doubted") : apply(await machine(), ["a"]));
    await begin(await machine(), { operation: "destroy" });
    const other = await machine();
    const message = new RegExp(`locked.*${holder.source}`, "s");
    await expect(open(other, { lockTimeoutMilliseconds: 60 })).rejects.toThrow(message);
    await expect(open(other, { access: "plan" })).rejects.toThrow(message);
    for (const options of [{ access: "read" }, { access: "plan", lock: false }] as const) {
      expect(namesIn((await open(other, options)).state.objects)).toEqual(["a"]);
    }
  });

  test("the lock is waited for, until the user gives up", async () => {
    const { machine } = await newTeam();
    const holding = await open(await machine());
    const other = await machine();
    const patient = { lockTimeoutMilliseconds: 100_000 };
    await expect(open(other, { ...patient, signal: AbortSignal.timeout(20) })).rejects.toThrow(/locked/);
    await apply(other, ["a"], { ...patient, onLockWait: () => void holding.close() });
    expect(await exported(other)).toEqual(["a"]);
  });

  test(refusesForce ? "the lock cannot be forced" : "the lock is released by force, under its id alone", async () => {
    const { machine } = await newTeam();
    await begin(await machine());
    const other = await machine();
    const refusal = await open(other, { access: "plan" }).catch(({ message }) => message);
    await expect(other.forceUnlock("default", "another")).rejects.toThrow(refusesForce ?? /another id|refused/);
    await expect(open(other, { access: "plan", signal: AbortSignal.abort() })).rejects.toThrow(/locked/);
    if (refusesForce) return;
    const [, id] = /ID: +(\S+)/.exec(refusal) ?? [];
    expect(refusal).toContain(hasLease ? "takes the lock over by itself" : `force-unlock ${id}`);
    await other.forceUnlock("default", id);
    await apply(other, ["a"], { lockTimeoutMilliseconds: 5000 });
  });
}

function workspaceContract(newTeam: NewTeam, { hasWorkspaces }: ContractEntry): void {
  test.runIf(hasWorkspaces)("each workspace has its own state, lock and journal, which go with it", async () => {
    const { machine } = await newTeam(scrambler());
    const [backend, other] = [await machine(), await machine()];
    await begin(other);
    for (const name of ["green", "blue"]) await backend.createWorkspace(name);
    const { id } = await apply(inWorkspace(backend, "blue"), ["b"]);
    expect(await other.listWorkspaces()).toEqual(["default", "blue", "green"]);
    expect([await exported(other, "blue"), await exported(other, "green")]).toEqual([["b"], []]);
    await backend.deleteWorkspace("blue");
    expect([await other.listWorkspaces(), await other.readState("blue")]).toEqual([["default", "green"], undefined]);
    const { journal } = await open(inWorkspace(backend, "blue"), { access: "read", history: true });
    expect(journal.run(id)).toBeUndefined();
  });

  test.skipIf(hasWorkspaces)("a second workspace is refused", async () => {
    const backend = await (await newTeam()).machine();
    await expect(backend.createWorkspace("blue")).rejects.toThrow(/no workspaces/);
    await expect(open(inWorkspace(backend, "blue"))).rejects.toThrow(/no workspaces/);
  });

  test("neither the default workspace nor a name that could lead elsewhere can be deleted", async () => {
    const backend = await (await newTeam()).machine();
    for (const name of ["..", "a/b", "", "with space", "default"]) {
      await expect(backend.deleteWorkspace(name), name).rejects.toThrow(/workspace/);
    }
  });
}

/** What the engine may count on, whatever the backend. */
export function testContract(entry: ContractEntry): void {
  describe.each(Object.entries(entry.stores))("%s", (_, newStore) => {
    const newTeam: NewTeam = (encryption) => team(newStore, encryption);
    stateContract(newTeam);
    journalContract(newTeam, entry);
    lockContract(newTeam, entry);
    workspaceContract(newTeam, entry);
  });
}
