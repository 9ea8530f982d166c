import fc from "fast-check";
import { describe, expect, test } from "vitest";
import type { Backend } from "../../src/store/store.js";
import { diagnosticsOf } from "../../src/syntax/diagnostic.js";
import { FakeStore } from "./fake-service.js";
import { audit, backUp, look, migration } from "./machines.js";
import { apply, interrupt, many, namesIn, open } from "./runs.js";

describe("another machine", () => {
  test("whatever machines do in turn, all end with one history that verifies", async () => {
    const step = fc.tuple(fc.nat(2), fc.constantFrom("apply", "snapshot", "plan", "interrupt", "prune", "audit"));
    const property = fc.asyncProperty(fc.array(step, { minLength: 4, maxLength: 9 }), async (steps) => {
      const shared = new FakeStore();
      const machines = [shared.machine(), shared.machine(), shared.machine()];
      for (const [index, [which, action]] of steps.entries()) {
        const machine = machines[which] as Backend;
        if (action === "apply") await apply(machine, [`a${index}`]);
        else if (action === "snapshot") await apply(machine, many(170));
        else if (action === "interrupt") await interrupt(machine, `b${index}`, `c${index}`);
        else if (action === "audit") expect((await audit(machine)).problem).toBeUndefined();
        else {
          const store = await open(machine, action === "plan" ? { access: "plan" } : { history: true });
          const run = store.beginRun(`step${index}`, {});
          if (action === "prune") await run.prune(Number.MAX_SAFE_INTEGER);
          expect((await run.finish("succeeded", {})).diagnostics).toEqual([]);
          await store.close();
        }
      }
      const { head, state } = await audit(shared.machine());
      for (const machine of machines) expect(await audit(machine)).toMatchObject({ head, state, problem: undefined });
    });
    await fc.assert(property, { seed: 7, numRuns: 25 });
  });
});

describe("after a backup of the store is restored", () => {
  test("whatever machines do in turn, each object is in the state or in doubt", async () => {
    const step = fc.tuple(fc.nat(1), fc.constantFrom("apply", "apply", "interrupt", "look", "back up", "restore"));
    const property = fc.asyncProperty(fc.array(step, { minLength: 5, maxLength: 9 }), async (steps) => {
      const shared = new FakeStore();
      const machines = [shared.machine(), shared.machine()];
      await apply(machines[0], ["first"]);
      let restore = backUp(shared);
      const made = ["first"];
      for (const [index, [which, action]] of steps.entries()) {
        if (action === "apply") await apply(machines[which], [`a${index}`]);
        if (action === "interrupt") await interrupt(machines[which], `a${index}`, `b${index}`);
        if (action === "apply" || action === "interrupt") made.push(`a${index}`);
        if (action === "interrupt") made.push(`b${index}`);
        if (action === "look") expect((await look(machines[which])).problem).toBeUndefined();
        if (action === "restore") restore();
        if (action === "back up") restore = backUp(shared);
      }
      for (const machine of machines) await apply(machine, []);
      const { objects, offers, problem } = await look(shared.machine());
      expect([problem, [...objects, ...offers.map((offer) => offer.split(" ")[0])].sort()]).toEqual([
        undefined,
        made.sort(),
      ]);
    });
    await fc.assert(property, { seed: 11, numRuns: 15 });
  });
});

test("a migration that loses its store at any call is completed by the next", async () => {
  for (let cut = 0, isCut = true; isCut; cut++) {
    const { source, store, target, run } = await migration();
    let left = cut;
    Object.defineProperty(target.network, "isDown", { get: () => left-- <= 0 });
    await run().catch(diagnosticsOf);
    isCut = left < 0;
    left = Number.POSITIVE_INFINITY;
    store.expireLeases();
    await run();
    const { state } = await open(store.machine(), { access: "read" });
    const files = await Promise.all([target, source].map((backend) => backend.readState("default")));
    const found = [namesIn(state.doubts), ...files.map((file) => namesIn(file?.objects))];
    expect(found, `cut at call ${cut}`).toEqual([["doubted"], ["a", "b"], []]);
  }
});
