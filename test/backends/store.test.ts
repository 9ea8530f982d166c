import { describe, expect, test, vi } from "vitest";
import { memoryBackend } from "../../src/backends/drivers/memory/memory.js";
import { stateDigest } from "../../src/state/difference.js";
import { lastWrittenSeq, stateAt } from "../../src/state/history.js";
import { apply, begin, complete, intend, interrupt, many, namesIn, open, put, withObject } from "./runs.js";

const edits = {
  unchanged: (text: string) => text,
  reformatted: (text: string) => text.replaceAll("\n", "\r\n"),
  changed: (text: string) => withObject(text, "theirs"),
  gone: () => undefined,
  empty: () => "",
  damaged: (text: string) => text.slice(0, 100),
};

async function afterEdit(edit: keyof typeof edits, unexported: boolean) {
  const backend = memoryBackend();
  await apply(backend, ["a"]);
  if (unexported) await interrupt(backend, "ours", "doubted");
  const text = edits[edit](backend.files.get("default") ?? "");
  if (text === undefined) backend.files.delete("default");
  else backend.files.set("default", text);
  return backend;
}

describe("a state file that another tool has touched", () => {
  test.each([
    ["unchanged", true, undefined, ["a", "ours"], "open"],
    ["reformatted", false, undefined, ["a"], "finished"],
    ["changed", false, undefined, ["a", "theirs"], "finished"],
    ["changed", false, "journal", ["a", "theirs"], "finished"],
    ["gone", false, undefined, [], "finished"],
    ["gone", true, undefined, ["a", "ours"], "open"],
    ["empty", true, undefined, ["a", "ours"], "open"],
    ["empty", false, "file", [], "finished"],
    ["empty", false, "journal", ["a"], "finished"],
    ["damaged", false, "journal", ["a"], "finished"],
    ["changed", true, "file", ["a", "theirs"], "superseded"],
    ["changed", true, "journal", ["a", "ours"], "open"],
  ] as const)("%s, unexported changes %s, keep %s", async (edit, unexported, keep, objects, status) => {
    const backend = await afterEdit(edit, unexported);
    const store = await open(backend, { keep });
    expect([namesIn(store.state.objects), store.state.undertaking?.status]).toEqual([objects, status]);
    expect(namesIn(store.state.doubts)).toEqual(unexported ? ["doubted"] : []);
    // A run that does nothing still records the decision, and exports what is due.
    await store.beginRun("idle", {}).finish("cancelled", {});
    await store.close();
    expect(namesIn((await backend.readState("default"))?.objects)).toEqual(objects);
    expect(stateDigest(stateAt(store.journal, store.journal.last()?.seq ?? 0))).toBe(stateDigest(store.state));
    expect((await open(backend)).warnings).toEqual([]);
  });

  test.each([
    [
      "changed",
      true,
      /sim_thing\.ours: only in the journal.*sim_thing\.theirs: only in the file.*-keep=file.*-keep=journal/s,
    ],
    ["empty", false, /has been emptied.*state restore/],
    ["damaged", false, /left as it is.*state restore/],
  ] as const)("%s, unexported changes %s, stops everything but an audit", async (edit, unexported, message) => {
    const backend = await afterEdit(edit, unexported);
    const before = backend.files.get("default");
    await expect(open(backend)).rejects.toThrow(message);
    await expect(open(backend, { access: "plan" })).rejects.toThrow(message);
    const reader = await open(backend, { access: "read" });
    expect(() => reader.state).toThrow(message);
    expect([reader.journal.verify().problem, backend.files.get("default")]).toEqual([undefined, before]);
  });

  test.each(["gone", "empty", "damaged"] as const)("%s leaves the last written state to be restored", async (edit) => {
    const store = await open(await afterEdit(edit, false), { repair: "restore" });
    // Advice to restore would be out of place in the command that restores.
    expect(store.warnings).toEqual([]);
    await store.beginRun("adopting", {}).durable();
    const written = stateAt(store.journal, lastWrittenSeq(store.journal) ?? 0);
    expect([namesIn(written.objects), written.lineage, store.state.lineage]).toEqual([["a"], "lineage-1", ""]);
  });

  test("objects that have vanished are named, with the way back", async () => {
    const store = await open(await afterEdit("gone", false));
    expect(store.warnings[0]?.detail).toMatch(/sim_thing\.a.*"cairn state restore" brings back/s);
  });

  test("a plan adopts it in memory only", async () => {
    const store = await open(await afterEdit("changed", false), { access: "plan" });
    await store.beginRun("plan", {}).finish("succeeded", {});
    expect(namesIn(store.state.objects)).toEqual(["a", "theirs"]);
    expect(namesIn(stateAt(store.journal, store.journal.last()?.seq ?? 0).objects)).toEqual(["a"]);
  });

  test("the backup, put back by hand, counts as a change", async () => {
    const backend = memoryBackend();
    await apply(backend, ["a"]);
    const backup = backend.files.get("default") ?? "";
    await apply(backend, ["b"]);
    backend.files.set("default", backup);
    expect(namesIn((await open(backend)).state.objects)).toEqual(["a"]);
  });
});

describe("exports", () => {
  test("the serial grows only with a real change, and the lineage stays", async () => {
    const backend = memoryBackend();
    const identities = [];
    for (const created of [[], [], ["a"], ["a"], ["b"]]) {
      await apply(backend, created);
      const state = await backend.readState("default");
      identities.push(`${state?.lineage} ${state?.serial}`);
    }
    expect(identities).toEqual([1, 1, 2, 2, 3].map((serial) => `lineage-1 ${serial}`));
  });

  test("the file follows a run that is still going", async () => {
    const backend = memoryBackend();
    const { run } = await begin(backend);
    run.record({ name: "APPLIED" }, [put("a")]);
    await vi.waitFor(() => expect(backend.files.get("default")).toContain("a-1"), { timeout: 30_000 });
  });

  test("a crash at any write leaves a store that opens with all that a barrier covered", async () => {
    let crashed = true;
    for (let fatal = 1; crashed; fatal++) {
      let writes = Number.NEGATIVE_INFINITY;
      const backend = memoryBackend({ beforeWrite: () => void (++writes === fatal && backend.crash()) });
      await apply(backend, ["old"]);
      writes = 0;
      const { run, store } = await begin(backend);
      const isSafe = () =>
        run.durable().then(
          () => true,
          () => false,
        );
      intend(run, "new");
      const wasIntended = await isSafe();
      complete(run, "new");
      const wasCompleted = await isSafe();
      await run.finish("succeeded", {});
      await store.close();
      crashed = writes >= fatal;
      writes = Number.NEGATIVE_INFINITY;
      const reopened = await open(backend);
      expect(namesIn(reopened.state.doubts)).toEqual(wasIntended && !wasCompleted ? ["new"] : []);
      await reopened.beginRun("next", {}).finish("succeeded", {});
      expect(namesIn((await backend.readState("default"))?.objects)).toEqual(wasCompleted ? ["new", "old"] : ["old"]);
      expect([reopened.warnings, reopened.journal.verify().problem]).toEqual([[], undefined]);
    }
  });
});

describe("a journal that fails during a run", () => {
  async function failAfterIntent(kinds: string[]) {
    const disk = { full: [] as string[] };
    const backend = memoryBackend({
      beforeWrite({ kind }) {
        if (disk.full.includes(kind)) throw new Error("no space left");
      },
    });
    const { store, run } = await begin(backend);
    intend(run, "a");
    await run.durable();
    disk.full = kinds;
    complete(run, "a");
    return { backend, store, run, disk };
  }

  test("names every new id, and offers it to the next run", async () => {
    const { backend, store, run, disk } = await failAfterIntent(["commit"]);
    await expect(run.durable()).rejects.toThrow(/cannot be written.*no space left/);
    const { diagnostics } = await run.finish("failed", {});
    expect(diagnostics.at(-1)?.detail).toContain("sim_thing.a: created, id a-1");
    await store.close();
    disk.full = [];
    expect((await open(backend)).state.doubts.get("sim_thing.a")?.foundId).toBe("a-1");
  });

  test("starts nothing new once there is room again, but records the outcomes at the end", async () => {
    const { backend, run, disk } = await failAfterIntent(["commit", "export", "side file"]);
    await expect(run.durable()).rejects.toThrow();
    disk.full = [];
    await expect(run.durable()).rejects.toThrow();
    expect((await run.finish("failed", {})).diagnostics).toHaveLength(1);
    expect(namesIn((await backend.readState("default"))?.objects)).toEqual(["a"]);
  });

  test("an export that fails is reported, and made by the next run", async () => {
    const { backend, store, run, disk } = await failAfterIntent(["export"]);
    expect((await run.finish("succeeded", {})).diagnostics).toMatchObject([
      { summary: "The state cannot be exported" },
    ]);
    await store.close();
    disk.full = [];
    await apply(backend, []);
    expect(namesIn((await backend.readState("default"))?.objects)).toEqual(["a"]);
  });
});

describe("history", () => {
  test("a snapshot gives the state that the whole fold gives", async () => {
    const backend = memoryBackend();
    await apply(backend, many(300));
    await interrupt(backend, "late", "doubted");
    const { state, journal } = await open(backend);
    const snapshot = journal.last({ name: "state.snapshot" })?.seq ?? 0;
    expect(stateAt(journal, snapshot)).toEqual(stateAt(journal, snapshot - 1));
    expect([snapshot > 0, state.objects.size, state.doubts.size]).toEqual([true, 301, 1]);
  });

  test("pruning keeps the state, an open undertaking and a chain that verifies, also a second time", async () => {
    const backend = memoryBackend();
    const first = await apply(backend, ["a"]);
    const unfinished = await interrupt(backend, "b", "doubted");
    for (const [id, dropped] of [
      ["prune1", 1],
      ["prune2", 0],
    ] as const) {
      const store = await open(backend);
      const run = store.beginRun(id, {});
      expect((await run.prune(Number.MAX_SAFE_INTEGER)).runs).toBe(dropped);
      await run.finish("succeeded", {});
      await store.close();
    }
    const { state, journal } = await open(backend, { access: "read" });
    expect(journal.runs().map(({ id }) => id)).toEqual([unfinished, "prune1", "prune2"]);
    expect([namesIn(state.objects), namesIn(state.doubts)]).toEqual([["a", "b"], ["doubted"]]);
    expect(journal.verify().problem).toBeUndefined();
    expect(journal.verify(first.head).problem?.message).toMatch(/pruned/);
    expect(() => stateAt(journal, 2)).toThrow(/no longer reaches/);
  });
});
