import { describe, expect, test } from "vitest";
import { APPLY, RecordingFolder, thing, withTraits } from "./recording.js";

describe("a schema that depends on the plugin's surroundings", () => {
  test.each([false, true])("follows its environment (a large plugin: %s)", async (isLarge) => {
    const folder = await RecordingFolder.with(thing("a"), { isLarge });
    expect((await folder.run("plan", withTraits("needs-token"))).output).toMatch(/sets "token"/);
    await folder.succeed("plan");
    folder.write("main.tf", thing("a", 'beta = "on"'));
    await folder.succeed("plan", withTraits("beta"));
    expect((await folder.run("validate")).status).toBe(1);
  });

  test.each([false, true])("follows a file that it reads (a large plugin: %s)", async (isLarge) => {
    const folder = await RecordingFolder.with(thing("a"), { isLarge });
    for (const command of ["validate", "providers schema -json", "plan", APPLY]) {
      folder.write("traits", "");
      folder.write("main.tf", thing("a"));
      await folder.succeed("plan");
      folder.write("traits", "beta");
      folder.write("main.tf", thing("a", 'beta = "on"'));
      expect(await folder.succeed(command)).toMatch(command === "validate" ? /valid/ : /beta/);
    }
  });
});

describe("an upgrade", () => {
  const attributes = {
    id: "a",
    name: "a",
    gone: "x",
    shapes: { k: { size: 1, gone: 2 } },
    anything: { value: { gone: 1 }, type: ["object", { gone: "number" }] },
    disk: [{ label: "l", gone: true }],
  };

  test("is not sent the attributes that the provider has dropped", async () => {
    const folder = await RecordingFolder.with(thing("a"));
    folder.store({ schema_version: 1, attributes });
    await folder.succeed("plan");
    const { gone: _, ...rest } = attributes;
    const json = { ...rest, shapes: { k: { size: 1 } }, disk: [{ label: "l" }] };
    expect(folder.calls("UpgradeResourceState").map(({ stored }) => stored)).toEqual([{ json }]);
  });

  test("from an older version is sent them all", async () => {
    const folder = await RecordingFolder.with(thing("a"));
    const json = { id: "a", name: "a", gone: "x" };
    folder.store({ schema_version: 0, attributes: json });
    await folder.succeed("plan");
    expect(folder.calls("UpgradeResourceState")).toMatchObject([{ version: 0, stored: { json } }]);
  });

  test("of an identity that a newer provider stored is refused", async () => {
    const folder = await RecordingFolder.with(thing("a"));
    folder.store({ schema_version: 1, attributes: { name: "a" }, identity_schema_version: 2, identity: { name: "a" } });
    expect((await folder.run("plan")).output).toMatch(/stored by a newer provider/);
  });

  test("flat attributes have their values before it, and are sent to it", async () => {
    const folder = await RecordingFolder.with(thing("a"));
    const flat = { id: "a", name: "a", "disk.#": "1", "disk.0.label": "l", "shapes.%": "1", "shapes.k.size": "3" };
    folder.store({ schema_version: 0, attributes_flat: flat });
    const input = "jsonencode([rec_thing.a.id, rec_thing.a.disk, rec_thing.a.shapes, rec_thing.a.value])\n";
    const shown = await folder.succeed("console", { input });
    expect(JSON.parse(JSON.parse(shown))).toEqual(["a", [{ label: "l" }], { k: { size: 3 } }, null]);
    await folder.succeed(APPLY);
    expect(folder.calls("UpgradeResourceState")).toMatchObject([{ stored: { flat } }]);
    expect(JSON.parse(folder.read("terraform.tfstate")).resources[0].instances[0].attributes.id).toBe("a");
  });
});

describe("a delete", () => {
  const createsFirst = "lifecycle { create_before_destroy = true }";

  test.each([
    ["that follows its successor's create", thing("b", createsFirst), "", "planned delete"],
    ["that follows the create, where deletes are not planned", thing("b", createsFirst), "no-destroy-plan", "read"],
    ["whose plan gave none", "", "plans-no-private", undefined],
  ])("%s gets the private data that Terraform gives it", async (_name, next, traits, expected) => {
    const folder = await RecordingFolder.with(thing("a"));
    await folder.succeed(APPLY, withTraits(traits));
    folder.write("main.tf", next);
    await folder.succeed("plan -out=plan", withTraits(traits));
    await folder.succeed("apply plan", withTraits(traits));
    const deletes = folder.calls("ApplyResourceChange").filter(({ planned }) => planned === null);
    expect(deletes.map((call) => call.private)).toEqual([expected]);
  });
});

test.each([
  ["a certificate that nobody asked for", "tls", "1"],
  ["a TCP address", "tcp", "1"],
  ["a TCP address and a certificate", "tcp tls", "1"],
  ["a certificate, and demands the client's", "tcp mutual", undefined],
  ["no certificate, though it was given one", "", undefined],
  ["a word in place of a certificate", "extra", undefined],
])("a plugin whose handshake offers %s works", async (_name, REC, TF_DISABLE_PLUGIN_TLS) => {
  const folder = await RecordingFolder.with(thing("a"));
  await folder.succeed(APPLY, { environment: { REC, TF_DISABLE_PLUGIN_TLS } });
  expect(folder.calls("ApplyResourceChange")).toHaveLength(1);
});

describe("a call", () => {
  test.each(["refuses-once", "goes-away", "goes-away tcp tls"])("is sent again to a plugin that %s", async (traits) => {
    const folder = await RecordingFolder.with(thing("a"));
    await folder.succeed(APPLY, withTraits(traits));
    expect(folder.calls("turned away").map(({ method }) => method)).toContain("ApplyResourceChange");
    expect(folder.calls("ApplyResourceChange")).toHaveLength(1);
  });

  test.each(["closes", "closes tcp tls"])(
    "is processed once by a plugin that %s its connection after each",
    async (traits) => {
      const folder = await RecordingFolder.with(thing(`n\${count.index}`, "count = 20"));
      await folder.succeed(APPLY, withTraits(traits));
      const names = folder.calls("ApplyResourceChange").map(({ planned }) => planned.name);
      expect([names.length, new Set(names).size]).toEqual([20, 20]);
    },
  );

  test("that is refused every time fails, and leaves no doubt", async () => {
    const folder = await RecordingFolder.with(thing("a"));
    const { status, output } = await folder.run(APPLY, withTraits("refuses-ApplyResourceChange"));
    expect([status, output]).toEqual([1, expect.stringMatching(/refuses\s+the\s+call/)]);
    expect(folder.calls("turned away")).toHaveLength(10);
  });

  test("that may have been processed is not sent again", async () => {
    const folder = await RecordingFolder.with(thing("a"));
    expect((await folder.run(APPLY, withTraits("resets-ApplyResourceChange"))).status).toBe(3);
    expect(folder.calls("ApplyResourceChange")).toHaveLength(1);
  });
});

test("a plugin's collector is set by the user alone", async () => {
  const folder = await RecordingFolder.with(thing("a"));
  await folder.succeed("validate");
  await folder.succeed("validate", { environment: { GOGC: "50" } });
  expect(folder.calls("start")).toEqual([{ call: "start" }, { call: "start", GOGC: "50" }]);
});

test("what a plugin prints is logged under TF_LOG, and only then", async () => {
  const folder = await RecordingFolder.with(thing("a"));
  expect((await folder.run("plan", withTraits("prints"))).output).not.toMatch(/real output|printed|complained/);
  await folder.succeed("plan", { environment: { REC: "prints", TF_LOG: "trace", TF_LOG_PATH: "log" } });
  for (const text of ["on its real output", "printed for", "€", "complained"])
    expect(folder.read("log")).toContain(text);
});

describe("a byte order mark and bytes that are not UTF-8", () => {
  const hex = `efbbbf${"5365f16f72".repeat(20)}eda080efbfbd`;
  const main = `data "rec_bytes" "d" { hex = "${hex}" }
    ${thing("a", "value = data.rec_bytes.d.value")}
    ${thing("b", `value = "<\${rec_thing.a.value}>"`, "b")}
    output "text" { value = rec_thing.a.value }`;
  const written = (folder) => folder.calls("ApplyResourceChange").map((call) => call.hex);

  test("reach the next provider, and the state file has them as Terraform's does", async () => {
    const folder = await RecordingFolder.with(main);
    await folder.succeed(APPLY);
    expect(written(folder)).toEqual([hex, `3c${hex}3e`]);
    const { outputs, resources } = JSON.parse(folder.read("terraform.tfstate"));
    const text = `\ufeff${"Se\ufffdor".repeat(20)}${"\ufffd".repeat(4)}`;
    expect([outputs.text.value, resources[1].instances[0].attributes.value]).toEqual([text, text]);
    await folder.succeed("plan -detailed-exitcode");
  });

  test("outlive a saved plan and a resume", async () => {
    const folder = await RecordingFolder.with(main);
    await folder.succeed("plan -out=plan");
    expect((await folder.run("apply plan", withTraits("fails-b"))).status).toBe(1);
    await folder.succeed("resume -auto-approve");
    expect(written(folder)).toEqual([hex, `3c${hex}3e`, `3c${hex}3e`]);
  });
});
