import { expect, it } from "vitest";
import { memoryBackend } from "../../src/backends/drivers/memory/memory.js";
import { openProject } from "../../src/engine/project.js";
import { defineProvider } from "../../src/index.js";
import { Folder } from "../support/cli.js";
import { VirtualClock } from "./clock.js";

/** Applies blocks of `dns_record`, which go in batches of 100, and of `dns_zone`, which go alone. */
async function apply(blocks: string, parallelism?: number) {
  const clock = new VirtualClock();
  const batches: number[] = [];
  let [running, most] = [0, 0];
  const call = async (milliseconds: number) => {
    most = Math.max(most, ++running);
    await clock.sleep(milliseconds);
    running--;
    return {};
  };
  const attributes = { name: { type: "string", required: true } } as const;
  const dns = defineProvider({
    resources: {
      dns_zone: { attributes, create: ({ name }) => call(Number(name)), delete() {} },
      dns_record: {
        attributes,
        batch: {
          size: 100,
          waitMilliseconds: 50,
          async apply(operations) {
            batches.push(operations.length);
            await call(1000);
            return operations.map(({ wanted }) => (wanted.name === "host537" ? new Error("taken") : {}));
          },
        },
      },
    },
  });
  const text = `terraform {\n required_providers {\n dns = { source = "example/dns" }\n}\n}\n${blocks}`;
  const directory = new Folder({ "main.tf": text }).dir;
  const project = openProject({
    directory,
    clock,
    backend: memoryBackend({ clock }),
    providers: { "example/dns": dns },
  });
  const steps = new Map<string, string[]>();
  project.events.subscribe(({ node, name, effects }) => {
    if (node && effects) steps.set(node, [...(steps.get(node) ?? []), name]);
  });
  return { ...(await clock.drive(project.apply({ parallelism }))), batches, most, steps };
}

const records = (count: number) =>
  `resource "dns_record" "host" {\n count = ${count}\n name = "host\${count.index}"\n}\n`;

it("sends 1,000 creates in ten calls, and one failed item fails only its own node", async () => {
  const { batches, diagnostics, state, steps } = await apply(records(1000));
  expect(batches).toEqual(Array(10).fill(100));
  expect(diagnostics).toMatchObject([{ address: "dns_record.host[537]", detail: "taken" }]);
  expect([state.objects.size, state.doubts.size]).toEqual([999, 0]);
  for (let index = 0; index < 1000; index++) {
    expect(steps.get(`dns_record.host[${index}]`)).toEqual(["APPLY", index === 537 ? "FAIL" : "APPLIED"]);
  }
});

it("counts a batch as one call against the parallelism", async () => {
  const zones = `resource "dns_zone" "other" {\n count = 3\n name = "500"\n}\n`;
  expect(await apply(records(250) + zones, 1)).toMatchObject({ batches: [100, 100, 50], most: 1 });
  expect(await apply(records(250) + zones, 4)).toMatchObject({ batches: [100, 100, 50], most: 4 });
});

it("lets a latecomer join a batch that waits, but not the slot of one that has left", async () => {
  const chains = [10, 20, 200, 300, 400].map(
    (delay) => `
      resource "dns_zone" "z${delay}" { name = "${delay}" }
      resource "dns_record" "r${delay}" { name = dns_zone.z${delay}.name }`,
  );
  const { batches, most, status } = await apply(chains.join(""), 2);
  expect({ status, most }).toEqual({ status: "succeeded", most: 2 });
  expect(batches.length).toBeLessThan(5);
});
