import { test } from "vitest";
import { simulateTree } from "./module-trees.js";

/** `npm run test:slow` goes on where the default ends. */
const [first, last = first] = (process.env.SEEDS ?? "0-7").split("-").map(Number);
const seeds = Array.from({ length: last - first + 1 }, (_, index) => first + index);

test.each(seeds)("the instances of nested modules run apart and in order, seed %i", (seed) => simulateTree(seed));
