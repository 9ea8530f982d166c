import { readFileSync } from "node:fs";
import { join } from "node:path";
import { build } from "esbuild";
import { expect, inject, test } from "vitest";
import { NO_ENCRYPTION } from "../../journal/encryption.js";
import { openProject } from "../../src/engine/project.js";
import { Editor } from "../debugger/editor.js";
import { Folder } from "../support/cli.js";
import { FakeStore } from "./fake-service.js";
import { apply, begin, complete, intend, open } from "./runs.js";
import { filesUnder, holdersOf, scrambler } from "./scrambler.js";

const MARKER = "Zx81marker";

// The marker reaches an id, which events' data holds; an attribute; a secret; and an output.
const MAIN = `
variable "word" {}
variable "secret" { sensitive = true }
resource "sim_thing" "net" { name = var.word }
resource "sim_thing" "db" {
  name   = "db"
  value  = var.word
  secret = var.secret
  uses   = [sim_thing.net.id]
}
resource "sim_thing" "app" {
  name   = "app"
  secret = var.secret
  uses   = [sim_thing.db.id]
}
output "word" { value = sim_thing.db.value }
`;

const VARIABLES = { word: MARKER, secret: `secret-${MARKER}` };

async function scrambledCairn(): Promise<string[]> {
  const outfile = join(inject("packageDirectory"), "scrambled-cairn.mjs");
  await build({
    entryPoints: [join(import.meta.dirname, "scrambled-cairn.ts")],
    outfile,
    bundle: true,
    platform: "node",
    format: "esm",
    packages: "external",
    loader: { ".hcl": "text" },
  });
  return [process.execPath, outfile];
}

test("a saved plan, a kill and a resume leave the marker in no file, and all of it reads back", async () => {
  const folder = await new Folder({ "main.tf": MAIN }).initialise();
  const scrambled = { under: await scrambledCairn() };
  const cairn = (words: string) => folder.succeed(words, scrambled);
  const holders = () => holdersOf(MARKER, filesUnder(folder.dir));

  await cairn(`plan -out=saved -var=word=${VARIABLES.word} -var=secret=${VARIABLES.secret}`);
  expect(await cairn("show saved")).toContain(MARKER);
  const held = await folder.holdAt("create db", "after", "apply saved", scrambled);
  folder.powerOff(held.child);
  await held.result;
  held.release();
  expect([folder.files().join(), holders()]).toEqual([expect.stringContaining(".secret-"), []]);

  await cairn("resolve -adopt=db-1 sim_thing.db");
  await cairn("resume -auto-approve");
  expect(folder.cloud.get("app-1").secret).toBe(VARIABLES.secret);
  await cairn("taint -backup=old.tfstate sim_thing.app");
  await cairn("journal prune -auto-approve -before=2999-01-01 -archive=archive");
  for (const words of ["output word", "show old.tfstate", "log -json -journal=archive"]) {
    expect(await cairn(words), words).toContain(MARKER);
  }
  await cairn("journal verify");
  expect(holders()).toEqual([]);
});

test("a run that an editor launches is encrypted too", async () => {
  const folder = await new Folder({ "main.tf": MAIN }).initialise();
  const editor = new Editor(folder, { under: await scrambledCairn() });
  const args = ["-auto-approve", `-var=word=${VARIABLES.word}`, `-var=secret=${VARIABLES.secret}`];
  await editor.open({ command: "apply", args });
  expect(await editor.until("exited", "configurationDone")).toEqual({ exitCode: 0 });
  expect(holdersOf(MARKER, filesUnder(folder.dir))).toEqual([]);
});

/** One machine is cut off before its last create, and another resumes. Gives what held the marker, then or at the end. */
async function resumeElsewhere(encryption = NO_ENCRYPTION) {
  const folder = await new Folder({ "main.tf": MAIN }).initialise();
  const shared = new FakeStore();
  const [lost, successor] = [shared.machine(undefined, { encryption }), shared.machine(undefined, { encryption })];
  const projectOn = (backend: typeof lost) => openProject({ directory: folder.dir, environment: folder.env, backend });
  const pause = async ({ kind, node }) => {
    if (kind === "write" && node === "sim_thing.app") lost.network.isDown = true;
  };
  expect((await projectOn(lost).apply({ variables: VARIABLES, pause })).status).not.toBe("succeeded");
  shared.expireLeases();
  const holders = () =>
    holdersOf(MARKER, shared.objects, shared.records, filesUnder(lost.directory), filesUnder(successor.directory));
  const between = holders();

  const resumed = await projectOn(successor).resume({ answerDoubt: async () => ({ adopt: "db-1" }) });
  expect(resumed).toMatchObject({ status: "succeeded" });
  expect(folder.cloud.get("app-1").secret).toBe(VARIABLES.secret);
  const { state, journal } = await open(shared.machine(undefined, { encryption }), { access: "read", history: true });
  expect([state.outputs.get("word")?.value.value, journal.verify(resumed.head).problem]).toEqual([MARKER, undefined]);
  return [...between, ...holders()];
}

test("a shared journal holds the marker nowhere, though it does without encryption", async () => {
  const kinds = new Set<string>();
  expect(await resumeElsewhere(scrambler(kinds))).toEqual([]);
  expect([...kinds].sort()).toEqual(["batches", "eventData", "sideFiles", "state", "values"]);
  const plain = (await resumeElsewhere()).join("\n");
  for (const name of [/^batches\//m, /^side\/secret-/m, /^state$/m, /\.journal$/m]) expect(plain).toMatch(name);
});

test("what a fenced-out run rescues, and what its copy alone knew, is encrypted and still offered", async () => {
  const encryption = scrambler();
  const shared = new FakeStore();
  const machine = () => shared.machine(undefined, { encryption });
  const former = machine();
  const { store, run } = await begin(former);
  intend(run, "anvil");
  await run.durable();
  shared.expireLeases();
  await apply(machine(), []);
  complete(run, "anvil");
  await run.finish("failed", {});
  await store.close();
  const rescued = readFileSync(join(former.directory, ".terraform/cairn/errored.tfstate"));
  expect(encryption.state.decrypt(rescued).toString()).toContain("anvil-1");

  const holders = () => holdersOf("anvil-1", shared.objects, shared.records, filesUnder(former.directory));
  expect(holders()).toEqual([]);
  for (const access of ["plan", "write"] as const) {
    const { state } = await open(former, { access });
    expect([state.doubts.get("sim_thing.anvil")?.foundId, holders()]).toEqual(["anvil-1", []]);
  }
});

test("hashes are made from the plain content, so a history may go on under encryption", async () => {
  const shared = new FakeStore();
  const { head } = await apply(shared.machine(), ["plain"]);
  await apply(shared.machine(undefined, { encryption: scrambler() }), ["scrambled"]);
  const reader = shared.machine(undefined, { encryption: scrambler() });
  const { state, journal, warnings } = await open(reader, { access: "read", history: true });
  expect([state.objects.size, journal.verify(head).problem, warnings]).toEqual([2, undefined, []]);
  expect(journal.last({ name: "state.adopted" })).toBeUndefined();
});
