import { expect, test } from "vitest";
import { APPLY, RecordingFolder, thing } from "./recording.js";

test("a large plugin is asked for its schema by an apply and after a failure, but not by a second plan", async () => {
  const folder = await RecordingFolder.with(thing("a"), { isLarge: true });
  const asked = async (command, environment = {}) => {
    folder.forgetCalls();
    const { status } = await folder.run(command, { environment });
    return [status, folder.calls("GetProviderSchema").length];
  };
  expect(await asked("plan", { CI_JOB_ID: "1" })).toEqual([0, 1]);
  expect(await asked("plan", { CI_JOB_ID: "2" })).toEqual([0, 0]);
  expect(await asked(APPLY)).toEqual([0, 1]);
  folder.write("main.tf", thing("a", "misspelt = 1"));
  expect(await asked("plan")).toEqual([1, 1]);
});
