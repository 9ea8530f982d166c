import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { formatKey } from "../../src/config/address-text.js";
import type { RecordedWalk } from "../../src/history/run-model.js";
import { readNodeName } from "../../src/ui/node-name.js";
import { arrange } from "../../src/ui/page/graph/arrange.js";
import { overlap } from "../../src/ui/page/graph/geometry.js";
import { ShapeBuilder } from "../../src/ui/shape-builder.js";

describe("a node's name", () => {
  test.each([
    ["t.a", { name: "t.a", kind: "resource", module: [] }],
    ["t.a (all)", { name: "t.a", kind: "resource" }],
    ["t.a (expand)", { name: "t.a", kind: "resource" }],
    ["t.a[0] (doubt)", { name: "t.a" }],
    ["t.a[0] (old)", { name: "t.a (old)" }],
    ["t.a (deposed 00c0ffee)", { name: "t.a (old)" }],
    ["t.module", { name: "t.module", module: [] }],
    ['module.m["x"].module.module[*].data.t.a[1]', { module: ["m", "module"], kind: "data", type: "data.t" }],
    ["module.m.var.a (validation)", { module: ["m"], kind: "value", title: "a (validation)" }],
    ["module.m", { module: ["m"], kind: "value" }],
    ['module.m.provider["example.com/a/sim"].east', { module: ["m"], kind: "provider", title: "sim.east" }],
    ["module.m (all)", { kind: "join" }],
    ["t.a (deletes 3) start", { kind: "join" }],
    ["t.a (writes 0) end", { kind: "join" }],
    ["ephemeral.t.a (close)", { kind: "join" }],
    ["(before checks)", { kind: "join" }],
  ])("%s", (name, block) => expect(readNodeName(name).block).toMatchObject(block));

  test("has the same block whatever its keys are", () => {
    const pieces = fc.constantFrom('"', "\\", "]", "[", ".", " (all)", ") end", "module.", "provider", "\n", "1");
    const keys = fc.string({ unit: pieces }).map(formatKey);
    const property = fc.property(keys, keys, fc.constantFrom("a", "provider"), (outer, inner, name) => {
      const { block, title } = readNodeName(`module.${name}${outer}.t.${name}${inner}`);
      expect([block.name, block.kind, title]).toEqual([`module.${name}.t.${name}`, "resource", outer + inner]);
    });
    fc.assert(property, { seed: 1 });
  });
});

test("the card of a before_ action lies between its caller and what that needs", () => {
  const nodes = ["t.base", "t.web (expand)", "action.t.a (before_create of t.web)", "t.web"];
  const builder = new ShapeBuilder(() => ({ initial: "planned" }));
  builder.addWalk({ phase: "apply", graph: { nodes, waitsFor: [[], [0], [1], [2]] } } as RecordedWalk);
  const { blocks, order } = builder.build();
  expect(order.map((position) => blocks[position].title)).toEqual(["base", "a (before_create)", "web"]);
  expect(blocks.map(({ waitsFor }) => waitsFor)).toEqual([[], [0, 2], [0]]);
});

test("a layout has no overlap, and each link goes from the side of one box to the side of the other", () => {
  const size = fc.record({ width: fc.integer({ min: 20, max: 400 }), height: fc.integer({ min: 20, max: 200 }) });
  const link = fc.tuple(fc.nat(7), fc.nat(7)).filter(([from, to]) => from !== to);
  const links = fc.uniqueArray(link, { selector: String });
  const property = fc.property(fc.array(size, { minLength: 8, maxLength: 12 }), links, (sizes, wanted) => {
    const { corners, routes } = arrange(sizes, wanted);
    const boxes = sizes.map((it, index) => ({ ...it, x: Number.NaN, y: Number.NaN, ...corners.get(index) }));
    for (const box of boxes) expect(boxes.filter((other) => overlap(box, other))).toEqual([box]);
    const sidesOf = (index: number) => [boxes[index].x, boxes[index].x + boxes[index].width];
    for (const { link, points } of routes) {
      expect(sidesOf(link[0])).toContain(points[0].x);
      expect(sidesOf(link[1])).toContain(points.at(-1)?.x);
    }
  });
  fc.assert(property, { seed: 1, numRuns: 40 });
});
