import fc from "fast-check";
import { it } from "vitest";
import { Random } from "./random.js";
import { destroyAfterWreck } from "./wreck.js";

it("empties the cloud and the state, however the applies before it ended", async () => {
  const property = fc.asyncProperty(fc.gen(), fc.noShrink(fc.nat()), (draw, seed) =>
    destroyAfterWreck(new Random((limit) => draw(fc.nat, limit - 1)), seed),
  );
  await fc.assert(property, { seed: 3, numRuns: Number(process.env.DESTROYS ?? 120), unbiased: true });
}, 0);
