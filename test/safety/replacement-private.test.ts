import { expect, test } from "vitest";
import { APPLY, RecordingFolder, thing, withTraits } from "./recording.js";

test.each([
  ["", "planned create"],
  ["no-destroy-plan", "planned create"],
  ["plans-no-private", undefined],
])("the delete of a replacement gets the planned private data, also on a resume: %j", async (traits, expected) => {
  const folder = await RecordingFolder.with(thing("a"));
  await folder.succeed(APPLY);
  folder.write("main.tf", thing("b"));
  await folder.succeed("plan -out=plan", withTraits(traits));
  expect((await folder.run("apply plan", withTraits(`${traits} fails-a`))).status).toBe(1);
  await folder.succeed("resume -auto-approve", withTraits(traits));
  const deletes = folder.calls("ApplyResourceChange").filter(({ planned }) => planned === null);
  expect(deletes.map((call) => call.private)).toEqual([expected, expected]);
});
