import fc from "fast-check";
import { expect, test } from "vitest";
import { decide } from "../../src/engine/looking/evidence.js";

const SEED = { seed: 13, numRuns: 500 };
const twin = (object: number, isEarlier = false) =>
  ({ object: `${object}`, isEarlier, tie: "tags", fits: true, departs: false, agreements: 1, differences: 0 }) as const;

const suspect = fc.record({
  object: fc.constantFrom("a", "b", "c", "d"),
  isEarlier: fc.boolean(),
  tie: fc.constantFrom("name", "tags", "parent", undefined),
  fits: fc.boolean(),
  departs: fc.boolean(),
  agreements: fc.nat(3),
  differences: fc.nat(3),
});
const inquiry = fc.record({
  suspects: fc.uniqueArray(suspect, { selector: ({ object }) => object }),
  distrust: fc.constantFrom(undefined, undefined, "no_first_look"),
  blindness: fc.constantFrom(undefined, undefined, undefined, "look_failed"),
});

test("only a new, fitting and tied object is taken, by one doubt, and nothing is repeated beside an open one", () => {
  fc.assert(
    fc.property(fc.array(inquiry, { maxLength: 4 }), (inquiries) => {
      const decisions = decide(inquiries);
      const taken = decisions.flatMap(({ verdict, suspects }) => (verdict === "taken" ? suspects : []));
      const objects = taken.map(({ object }) => object);
      expect(new Set(objects).size).toBe(objects.length);
      for (const { isEarlier, fits, tie } of taken) expect(!isEarlier && fits && tie !== undefined).toBe(true);
      decisions.forEach(({ verdict }, index) => {
        const { suspects, distrust, blindness } = inquiries[index];
        if (verdict === "taken") expect(distrust).toBeUndefined();
        if (verdict !== "absent") return;
        expect(blindness).toBeUndefined();
        expect(suspects.filter(({ isEarlier, object }) => !isEarlier && !objects.includes(object))).toEqual([]);
      });
    }),
    SEED,
  );
});

test("twins that began one after another share out their objects, unless there is one too many", () => {
  const world = fc.record({ made: fc.array(fc.boolean(), { minLength: 1, maxLength: 6 }), turn: fc.nat(6) });
  fc.assert(
    fc.property(world, ({ made, turn }) => {
      const objects = made.flatMap((isMade, index) => (isMade ? [index] : []));
      const listed = [...objects.slice(turn), ...objects.slice(0, turn)];
      const inquiries = made.map((_, own) => ({ suspects: listed.map((object) => twin(object, object < own)) }));
      const verdicts = decide(inquiries).map(({ verdict }) => verdict);
      expect(verdicts.filter((verdict) => verdict === "taken")).toHaveLength(objects.length);
      expect(verdicts.filter((verdict) => verdict === "absent")).toHaveLength(made.length - objects.length);

      const crowd = [...made.keys(), made.length].map((object) => twin(object));
      expect(new Set(decide(made.map(() => ({ suspects: crowd }))).map(({ verdict }) => verdict))).toEqual(
        new Set(["several"]),
      );
    }),
    SEED,
  );
});
