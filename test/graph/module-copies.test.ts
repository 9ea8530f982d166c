import fc from "fast-check";
import { expect, test } from "vitest";
import { formatModule } from "../../src/config/address-text.js";
import { components, Digraph, reachable } from "../../src/graph/digraph.js";
import { ModuleCopies } from "../../src/graph/module-copies.js";
import { declare } from "./declare.js";

const PATHS = [[], ["a"], ["a", "b"], ["a", "c"], ["d"]];
const idOf = (path) => formatModule(path.map((name) => ({ name })));
const instancesOf = (path) =>
  path.reduce((found, name) => found.flatMap((module) => [0, 1].map((key) => [...module, { name, key }])), [[]]);

function agree(first, second) {
  const depth = first.findIndex(({ name }, index) => name !== second[index]?.name);
  return first.slice(0, depth < 0 ? undefined : depth).every(({ key }, index) => key === second[index].key);
}

/** A named value of a module, or an object in one of its instances. */
const node = fc.record({ path: fc.constantFrom(...PATHS), instance: fc.option(fc.nat(3)), needs: fc.array(fc.nat()) });

function build(nodes) {
  const graph = new Digraph();
  const perInstance = Object.fromEntries(PATHS.slice(1).map((path) => [idOf(path), []]));
  const declareIn = (path, name) => {
    graph.add(name);
    if (!path.length) return;
    graph.link(idOf(path), name);
    perInstance[idOf(path)].push(graph.add(name));
  };
  for (const path of PATHS.slice(1)) declareIn(path.slice(0, -1), idOf(path));
  const made = nodes.map(({ path, instance }, index) => {
    const all = instancesOf(path);
    const modules = instance === null ? all : [all[instance % all.length]];
    const module = instance === null ? idOf(path) : formatModule(modules[0]);
    const name = `${module}${module && "."}${instance === null ? "local" : "t"}.n${index}`;
    if (instance === null) declareIn(path, name);
    return { name, modules, position: graph.add(name), isObject: instance !== null };
  });
  const edges = nodes.flatMap(({ needs }, index) =>
    needs.slice(0, index && 2).map((it) => [made[it % index], made[index]]),
  );
  for (const [before, after] of edges) graph.link(before.name, after.name);
  const unfolded = new ModuleCopies({ ...graph, perInstance }).unfold(PATHS.flatMap(instancesOf));
  const above = ({ position }, module) =>
    reachable([unfolded.positionFor(position, module)], (it) => unfolded.waitsFor[it]);
  return { made, edges, unfolded, above };
}

test("copies keep every edge within a module instance, and close no cycle", () => {
  const property = fc.property(fc.array(node, { maxLength: 12 }), (nodes) => {
    const { edges, unfolded, above } = build(nodes);
    expect(components(unfolded.waitsFor)).toHaveLength(unfolded.waitsFor.length);
    for (const [before, after] of edges) {
      for (const module of after.modules) {
        const awaited = before.modules.filter((it) => agree(it, module));
        const found = above(after, module);
        expect(awaited.filter((it) => !found.has(unfolded.positionFor(before.position, it)))).toEqual([]);
      }
    }
  });
  fc.assert(property, { seed: 1, numRuns: 200 });
});

test("nothing in one instance of a module waits for anything in another", () => {
  const inA = node.filter(({ path }) => path[0] === "a");
  const property = fc.property(fc.array(inA, { maxLength: 12 }), (nodes) => {
    // An edge between two objects is kept as it is, so each of those gets a value to wait for instead.
    const { made, unfolded, above } = build(nodes.map((it) => (it.instance === null ? it : { ...it, needs: [] })));
    const inInstance = (key) => made.flatMap((it) => it.modules.filter(([a]) => a.key === key).map((at) => [it, at]));
    const others = inInstance(0).map(([{ position }, module]) => unfolded.positionFor(position, module));
    for (const [user, module] of inInstance(1)) expect(others.filter((it) => above(user, module).has(it))).toEqual([]);
  });
  fc.assert(property, { seed: 2, numRuns: 200 });
});

test.each([
  ["a constant", '"x"', "module.m"],
  ["its own output, through a local", "local.first", undefined],
])("a call that takes %s", (_, argument, call) => {
  const { root, ancestry } = declare(
    `module "m" {\n source = "./m"\n count = 2\n peer = ${argument}\n}\nlocals { first = module.m[0].id }`,
    { "m/main.tf": 'variable "peer" {}\noutput "id" { value = 1 }' },
  );
  expect(ancestry.isolation.callAround(root.children.get("m"))).toBe(call);
});

test("a recorded keyed edge unfolds to the instance with the waiting one's key, or else to all", () => {
  const unfolded = new ModuleCopies({
    nodes: ["module.a", "module.a (all)", "module.b", "module.b.var.x"],
    waitsFor: [[], [0], [], [1, 2]],
    perInstance: { "module.a": [1], "module.b": [3] },
    keyed: [{ before: 1, after: 3, keys: [null] }],
  }).unfold([...instancesOf(["a"]), ...instancesOf(["b"]), [{ name: "b", key: 2 }]]);
  const awaitedBy = (key) => {
    const above = reachable([unfolded.positionFor(3, [{ name: "b", key }])], (it) => unfolded.waitsFor[it]);
    return [0, 1].filter((other) => above.has(unfolded.positionFor(1, [{ name: "a", key: other }])));
  };
  expect([0, 1, 2].map(awaitedBy)).toEqual([[0], [1], [0, 1]]);
});
