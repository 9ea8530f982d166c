import { expect, it } from "vitest";
import { jsonLines, ProcessFolder } from "../support/cli.js";
import { serve } from "../ui/served.js";

const FILES = {
  "main.tf": `resource "sim_thing" "n" {
  count    = 80
  name     = "n\${count.index}"
  delay_ms = 100
}`,
};

async function counted(folder: ProcessFolder, words: string, limits: Record<string, string>) {
  const before = folder.cloud.calls().length;
  const result = await folder.run(words, { environment: { SIM_READ_MS: "200", ...limits } });
  const calls: string[] = folder.cloud.calls().slice(before);
  return { ...result, throttled: calls.filter((call) => call.startsWith("throttled")).length };
}

it("has fewer calls refused than the default, and finishes a plan that the default fails", async () => {
  const folder = await new ProcessFolder(FILES).initialise();
  await folder.succeed("apply -auto-approve");
  for (const limits of [{ SIM_AT_ONCE: "4" }, { SIM_PER_SECOND: "20" }] as Record<string, string>[]) {
    const [fixed, auto] = [
      await counted(folder, "plan", limits),
      await counted(folder, "plan -parallelism=auto", limits),
    ];
    expect([fixed.status, auto.status]).toEqual([1, 0]);
    expect(auto.throttled).toBeLessThan(fixed.throttled);
    expect(auto.stdout).toMatch(/A call was throttled at \d+ at once[\s\S]*Parallelism reached \d+, and ended at \d\./);
  }
});

it("fails no destroy that the default would finish", async () => {
  const folder = await new ProcessFolder(FILES).initialise();
  await folder.succeed("apply -auto-approve");
  const { status, stdout } = await counted(folder, "destroy -auto-approve -json -parallelism=auto", {
    SIM_AT_ONCE: "12",
  });
  expect([status, folder.objects()]).toEqual([0, []]);
  expect(jsonLines(stdout).filter(({ type }) => type.startsWith("parallelism"))).toMatchObject([
    { type: "parallelism_narrowed", parallelism: { cause: "throttled" } },
    { type: "parallelism_reached", parallelism: { width: 10 } },
  ]);
  await folder.succeed("replay");
});

it("widens a drift check, and keeps its notes out of the JSON", async () => {
  const folder = await new ProcessFolder(FILES).initialise();
  await folder.succeed("apply -auto-approve");
  expect((await counted(folder, "drift -parallelism=auto", {})).stdout).toMatch(/Parallelism reached[\s\S]*No drift/);
  expect(await counted(folder, "drift -json -parallelism=auto", { SIM_AT_ONCE: "4" })).toMatchObject({
    status: 0,
    stdout: "",
  });
});

it("tells the page that the limit held the run up, and how wide it went", async () => {
  const folder = await new ProcessFolder(FILES).initialise();
  await folder.succeed("apply -auto-approve");
  await counted(folder, "destroy -auto-approve -parallelism=auto", { SIM_AT_ONCE: "12" });
  const { ask } = await serve(folder);
  const destroy = (await ask("runs")).runs.find(({ operation }: { operation: string }) => operation === "destroy");
  const { phases } = await ask("run", { run: destroy.id, after: 0 });
  const [plan] = phases;
  expect(plan).toMatchObject({
    parallelism: "auto",
    paceNotes: [/throttled/, /reached/].map((words) => expect.stringMatching(words)),
  });
  expect(plan.criticalCalls.some(({ queued }: { queued?: unknown }) => queued)).toBe(true);
});
