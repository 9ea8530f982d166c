import { expect, test } from "vitest";
import { decodePlan } from "../../src/plan/file.js";
import { Fixture } from "./fixture.js";

/** The lists that `write-shared-lists.mjs` gave its objects. */
function listsOf(type: string): string[] {
  const blocks = Array.from({ length: 1000 }, (_, index) => `${type}.n${index}`);
  const sorted = blocks.toSorted();
  return blocks.slice(0, 120).map((own) => sorted.filter((block) => block !== own).join());
}

test("a journal with shared lists gives them whole, from a run and from a checkpoint", async () => {
  const fixture = new Fixture("lists", 3);
  const { pushSeq, verify } = fixture.expected;
  const listsAt = async (moment: string) =>
    JSON.parse(await fixture.succeed(`state pull -at=${moment} -show-sensitive`)).resources[0].instances.map(
      ({ dependencies }) => dependencies.join(),
    );
  expect(JSON.parse(await fixture.succeed("journal verify -json"))).toMatchObject({ ...verify, sound: true });
  expect(await listsAt(String(pushSeq - 1))).toEqual(listsOf("a"));
  expect(await listsAt("last")).toEqual(listsOf("b"));
});

test("a saved plan with shared lists gives them whole, and applies", async () => {
  const fixture = new Fixture("lists", 3);
  const text = fixture.read("saved.plan");
  expect(text).toMatch(/^cairn-plan 2 /);
  const objects = [...decodePlan(text).priorState.objects.values()];
  expect(objects.map(({ dependencies }) => dependencies.join())).toEqual(listsOf("b"));
  expect(await fixture.succeed("apply saved.plan")).toContain("120 destroyed");
});
