import fc from "fast-check";
import { expect, test } from "vitest";
import { packAddresses, unpackAddresses } from "../../../src/plan/packed-addresses.js";
import { Folder, jsonLines } from "../../support/cli.js";
import { applied, drift, PLAN, TEN, VARIABLE, watched } from "./estate.js";

const UNREAD = [0, 1, 2, 3, 4, 5, 6, 8, 9].map((index) => `sim_thing.n[${index}]`);

test("every view says what was not read", async () => {
  const folder = await applied(TEN);
  drift(folder, "n3-1", { value: "other" });
  const { stdout, read } = await watched(folder, `${PLAN} -out=saved`);
  expect(read).toEqual(["n7"]);
  expect(stdout.match(/^\S+(?=: Refreshing state)/gm)).toEqual(["sim_thing.n[7]"]);
  const shown = ["show saved", "show -markdown saved", "show last", "show -markdown last"];
  for (const text of [stdout, ...(await Promise.all(shown.map((words) => folder.succeed(words))))])
    expect(text).toMatch(/9 objects were not read[\s\S]*sim_thing\.n\[0-6, 8-9\]/);
  expect(await folder.succeed("log -run=last")).toContain("sim_thing.n[3]  (no-op; not read)");
  expect(JSON.parse(await folder.succeed("show -json saved")).unread_resources).toEqual(UNREAD);
  const messages = jsonLines(await folder.succeed(`${PLAN} -json`));
  expect(messages.find(({ type }) => type === "unread_resources").unread).toEqual(UNREAD);

  expect(await folder.succeed("apply -minimal-refresh saved")).toContain("9 objects were not read");
  const report = JSON.parse(await folder.succeed("show -json last"));
  expect(report.unread).toEqual(UNREAD.map((address) => ({ address, round: 1 })));
  expect(await folder.succeed(PLAN)).toMatch(/No changes.*\nThat holds only if what was not read/);
  await folder.succeed("journal verify");

  const whole = await watched(folder, "plan -var=v=2");
  expect(whole.read).toHaveLength(10);
  expect(whole.stdout).toContain("sim_thing.n[3] will be updated");
  expect(whole.stdout).not.toContain("not read");
});

test("it is refused beside the other ways to refresh", async () => {
  const folder = await new Folder({ "main.tf": VARIABLE }).initialise();
  for (const flag of ["-refresh=false", "-refresh-only"])
    expect((await folder.run(`${PLAN} ${flag}`)).stderr).toContain(`Give -minimal-refresh or ${flag}, not both.`);
});

test("the record gives back every address, and does not grow with a count", () => {
  const key = fc.oneof(
    fc.constant(""),
    fc.nat(4).map((it) => `[${it}]`),
    fc.string().map((it) => `[${JSON.stringify(it)}]`),
  );
  const address = fc
    .tuple(key, fc.constantFrom("a", "b"), key)
    .map(([outer, name, own]) => `module.m${outer}.t.${name}${own}`);
  fc.assert(
    fc.property(fc.array(address), (all) => void expect(unpackAddresses(packAddresses(all))).toEqual(all)),
    { seed: 1 },
  );
  const many = Array.from({ length: 30_000 }, (_, index) => `t.a[${index}]`);
  expect(packAddresses(many)).toEqual([["t.a", [[0, 29_999]]]]);
});
