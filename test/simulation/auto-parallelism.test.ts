import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { LimitedProject, type Limits, things } from "./limited-service.js";

const NEXT_RELEASE = { variables: { release: 2 } };

async function compare(limited: LimitedProject, limits: Limits) {
  return { fixed: await limited.run("plan", 10, limits), auto: await limited.run("plan", "auto", limits) };
}

describe("reads", () => {
  it("widen while the provider keeps up, and not where they are quick", async () => {
    const limited = await LimitedProject.applied(things(400));
    const auto = await limited.run("plan", "auto", {});
    expect([auto.main.most.read, auto.paces]).toMatchObject([100, [{ widest: 100, throttled: 0 }]]);
    // The default takes eight seconds.
    expect(auto.seconds).toBeLessThan(2.3);
    expect((await limited.run("plan", "auto", { milliseconds: () => 3 })).main.most.read).toBe(10);
  });

  it.each([
    ["throttled", undefined],
    ["failed", "the gateway is unhappy"],
  ])("meet a limit above the default with one %s call, which is sent again", async (cause, words) => {
    const auto = await (await LimitedProject.applied(things(100))).run("plan", "auto", { atOnce: 15, words });
    expect([auto.status, auto.main.refused]).toEqual(["succeeded", 1]);
    expect(auto.paces).toMatchObject([
      { cause, from: 16 },
      { widest: 16, width: 10, resent: 1 },
    ]);
  });

  it.each<[string, Limits]>([
    ["queues them", { workers: 12 }],
    ["tries again by itself", { atOnce: 12, retries: true }],
  ])("narrow where the provider %s", async (_, limits) => {
    const auto = await (await LimitedProject.applied(things(200))).run("plan", "auto", limits);
    expect([auto.status, auto.paces[0]?.cause]).toEqual(["succeeded", "slowed"]);
    expect(auto.paces.at(-1)?.widest).toBeLessThan(50);
    expect(auto.paces.at(-1)?.width).toBeLessThan(25);
  });

  it.each<Limits>([
    { atOnce: 3 },
    { bucket: { size: 5, perSecond: 2 } },
    { bucket: { size: 10, perSecond: 20 }, milliseconds: () => 10 },
    { perMinute: 60 },
  ])("all get through where ten are too many: %j", async (limits) => {
    const { fixed, auto } = await compare(await LimitedProject.applied(things(100)), limits);
    expect([fixed.status, auto.status]).toEqual(["failed", "succeeded"]);
    expect(auto.main.refused).toBeLessThan(fixed.main.refused / 2);
  });

  it.each([
    { size: 30, perSecond: 15 },
    { size: 10, perSecond: 20 },
  ])(
    "are refused less than the default, in no more time, where the provider tries again by itself: %j",
    async (bucket) => {
      const { fixed, auto } = await compare(await LimitedProject.applied(things(250)), { bucket, retries: true });
      expect(auto.main.refused).toBeLessThan(fixed.main.refused);
      expect(auto.seconds).toBeLessThan(fixed.seconds);
    },
  );

  it("are not held back for long by lateness that fewer calls do not mend", async () => {
    const milliseconds = (name: string) => (Number(name.slice("thing".length)) < 40 ? 100 : 600);
    const { fixed, auto } = await compare(await LimitedProject.applied(things(200)), { milliseconds });
    expect(auto.seconds).toBeLessThan(fixed.seconds * 1.05);
  });

  it("outlast a quota that they have used up, whatever the service calls it", async () => {
    const limits = { perMinute: 150, words: "come back later", milliseconds: () => 4500 };
    const { fixed, auto } = await compare(await LimitedProject.applied(things(200)), limits);
    expect([fixed.status, auto.status, auto.paces[0]?.cause]).toEqual(["succeeded", "succeeded", "failed"]);
  });

  it("of a data source that runs a program keep to ten, and are sent once", async () => {
    const limited = new LimitedProject(`data "external" "program" {\n provider = api\n count = 60\n name = "p"\n}`);
    expect((await limited.run("plan", "auto", {})).main.most.read).toBe(10);
    const { errors, main } = await limited.run("plan", "auto", { atOnce: 4 });
    expect(main.refused).toBeGreaterThan(0);
    expect(errors).toBe(main.refused);
  });

  it("fail with the provider's own error once waiting has not helped for a minute", async () => {
    const auto = await (await LimitedProject.applied(things(40))).run("plan", "auto", { atOnce: 0 });
    expect(auto.errors).toBe(40);
    expect(JSON.stringify(auto.diagnostics[0]?.detail)).toContain("ThrottlingException");
    expect(auto.seconds).toBeGreaterThan(60);
    expect(auto.seconds).toBeLessThan(70);
  });

  it("are not sent again for an ordinary error at the default width", async () => {
    const auto = await (await LimitedProject.applied(things(30))).run("plan", "auto", { atOnce: 0, words: "denied" });
    expect([auto.errors, auto.main.refused, auto.paces]).toEqual([30, 30, []]);
  });

  it("are compared only with those of their own type", async () => {
    const limited = await LimitedProject.applied(things(30, "", "database", "api_database") + things(200));
    const auto = await limited.run("plan", "auto", { milliseconds: (name) => (name.startsWith("thing") ? 50 : 9000) });
    expect(auto.paces).toMatchObject([{ throttled: 0 }]);
    expect(auto.main.most.read).toBeGreaterThan(50);
  });

  it("of one configuration go on while another is throttled", async () => {
    const limited = await LimitedProject.applied(things(30) + things(150, "provider = api.other", "other"));
    const began = limited.clock.now();
    const auto = await limited.run("plan", "auto", { atOnce: 1 });
    expect(auto.status).toBe("succeeded");
    expect(auto.other.lastAnswer - began).toBeLessThan(2000);
    expect(auto.main.lastAnswer - began).toBeGreaterThan(6000);
  });
});

describe("writes", () => {
  const SLOW: Limits = { milliseconds: () => 1000 };

  it("never look for a limit above ten, in an apply or in a destroy", async () => {
    const limited = new LimitedProject(things(100));
    for (const mode of ["normal", "destroy"] as const) {
      const { status, main } = await limited.run("apply", "auto", { ...SLOW, atOnce: 10, only: "write" }, { mode });
      expect([status, main.writes, main.most.write]).toEqual(["succeeded", 100, 10]);
    }
  });

  it.each<Limits>([{ atOnce: 12 }, { atOnce: 12, retries: true }])(
    "succeed after reads have met a limit: %j",
    async (limits) => {
      const { status, main } = await (await LimitedProject.applied(things(150))).run(
        "apply",
        "auto",
        { ...SLOW, ...limits },
        NEXT_RELEASE,
      );
      expect([status, main.most.write]).toEqual(["succeeded", 10]);
    },
  );

  it("of two configurations have ten between them, the longest path first", async () => {
    const then = `resource "api_database" "last" { name = "last\${length(api_thing.other)}" }`;
    const limited = new LimitedProject(things(10) + things(9, "provider = api.other", "other") + then);
    const { status, seconds } = await limited.run("apply", "auto", { atOnce: 11, isShared: true });
    expect(status).toBe("succeeded");
    expect(seconds).toBeLessThan(0.5);
  });

  it("keep to what the plan has learned", async () => {
    const limited = await LimitedProject.applied(things(40));
    const { status, main } = await limited.run("apply", "auto", { atOnce: 3 }, NEXT_RELEASE);
    expect([status, main.writes, main.most.write]).toEqual(["succeeded", 40, 3]);
  });

  it("do not count on tokens that wide reads have used up", async () => {
    const limited = await LimitedProject.applied(things(100));
    const milliseconds: Limits["milliseconds"] = (_, call) => (call === "read" ? 200 : 100);
    const limits = { bucket: { size: 60, perSecond: 55 }, milliseconds };
    for (const [release, parallelism] of [[2, 10] as const, [3, "auto"] as const])
      expect((await limited.run("apply", parallelism, limits, { variables: { release } })).status).toBe("succeeded");
  });

  it("narrow when throttled, are never sent twice, and are finished by a resume that adapts too", async () => {
    const fixed = await new LimitedProject(things(60)).run("apply", 10, { atOnce: 4 });
    const limited = new LimitedProject(things(60));
    const auto = await limited.run("apply", "auto", { atOnce: 4 });
    expect([fixed.errors, auto.errors, auto.main.writes, auto.doubts]).toEqual([56, 6, 60, []]);
    const resumed = await limited.run("resume", undefined, { atOnce: 5 });
    expect([resumed.errors, resumed.paces[0]?.cause]).toEqual([1, "throttled"]);
    expect((await limited.run("resume", undefined, {})).state?.objects.size).toBe(60);
  });

  it("start the longest path first", async () => {
    const chain = `resource "api_database" "first" { name = "slow" }
      resource "api_database" "second" { name = "\${api_database.first.name}er" }`;
    const auto = await new LimitedProject(things(50) + chain).run("apply", "auto", {
      milliseconds: (name) => (name.startsWith("slow") ? 600_000 : 50_000),
    });
    expect(auto.seconds).toBeLessThan(1201);
  });

  it("go on beside long ones after a refusal", async () => {
    const limited = new LimitedProject(
      things(3, "", "database", "api_database") +
        things(1, "depends_on = [api_database.database]", "thing_last") +
        things(19),
    );
    const milliseconds: Limits["milliseconds"] = (name) => (name.startsWith("thing") ? 50 : 600_000);
    const auto = await limited.run("apply", "auto", { bucket: { size: 3, perSecond: 20 }, milliseconds });
    expect(auto.errors).toBeGreaterThan(0);
    expect(auto.main.writes).toBe(23);
    expect(auto.seconds).toBeLessThan(600.2);
  });

  it("stop at once in a pause, and leave no doubt", async () => {
    const limited = new LimitedProject(things(40));
    const stop = new AbortController();
    limited.clock.after(5000, () => stop.abort());
    const auto = await limited.run("apply", "auto", { atOnce: 0 }, { signal: stop.signal });
    expect([auto.status, auto.doubts, auto.seconds]).toEqual(["interrupted", [], 5]);
  });
});

it("fails no more operations than the default, under any limit that the default meets", async () => {
  const limits = fc.record(
    {
      atOnce: fc.integer({ min: 1, max: 30 }),
      bucket: fc.record({ size: fc.integer({ min: 10, max: 80 }), perSecond: fc.integer({ min: 2, max: 120 }) }),
      only: fc.constant("write" as const),
      retries: fc.boolean(),
    },
    { requiredKeys: [] },
  );
  const time = fc.integer({ min: 5, max: 900 });
  const property = fc.asyncProperty(limits, time, time, fc.boolean(), async (limit, read, write, isNew) => {
    const milliseconds: Limits["milliseconds"] = (name, call) => (call === "read" ? read : write) + (name.length % 3);
    const apply = async (parallelism: 10 | "auto") => {
      const limited = isNew ? new LimitedProject(things(60)) : await LimitedProject.applied(things(60));
      return limited.run("apply", parallelism, { ...limit, milliseconds }, NEXT_RELEASE);
    };
    const [fixed, auto] = [await apply(10), await apply("auto")];
    // Where the default fails in its plan, it makes none of the 60 changes.
    expect(auto.errors).toBeLessThanOrEqual(fixed.main.writes ? fixed.errors : 60);
    expect([auto.main.writes, auto.doubts]).toEqual([60, []]);
  });
  await fc.assert(property, { seed: 1, numRuns: Number(process.env.RUNS ?? 6), endOnFailure: true });
});
