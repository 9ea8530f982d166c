import { expect, test } from "vitest";
import { RecordingFolder, thing } from "./recording.js";

test("flat attributes are shown in the shape of their schema", async () => {
  const folder = await RecordingFolder.with(thing("a"));
  folder.store({ schema_version: 1, attributes_flat: { id: "a", "disk.#": "1", "disk.0.label": "l" } });
  const [{ values }] = JSON.parse(await folder.succeed("show -json")).values.root_module.resources;
  expect(values).toMatchObject({ id: "a", disk: [{ label: "l" }], value: null });
});
