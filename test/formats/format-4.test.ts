import { expect, test } from "vitest";
import { decodePlan } from "../../src/plan/file.js";
import { objectKey } from "../../src/state/object.js";
import { addActionProvider } from "../actions/folder.js";
import { Fixture } from "./fixture.js";

const step = (index: number): string => `action.act_run.step[${index}] (after_create of sim_thing.web)`;

test("a journal with an action in doubt opens whole, and its resume runs only the action that is owed", async () => {
  const fixture = new Fixture("actions", 4);
  await fixture.expectWhole();
  addActionProvider(fixture);
  await fixture.initialise();
  await fixture.succeed(["resolve", "-ran", step(1)]);
  await fixture.succeed("resume -auto-approve");
  const runs = fixture.cloud.calls().filter((call: string) => call.startsWith("run"));
  expect(runs).toEqual(["run step0 web-1", "run step1 web-1", "run step2 web-1"]);
});

test("a saved plan keeps the actions that are owed, and the doubt about one", () => {
  const text = new Fixture("actions", 4).read("saved.plan");
  expect(text).toMatch(/^cairn-plan 3 /);
  const { invocations = [], priorState } = decodePlan(text);
  expect(invocations.filter(({ isOwed }) => isOwed).map(objectKey)).toEqual([step(1), step(2)]);
  expect([...priorState.doubts.keys()]).toEqual([step(1)]);
});
