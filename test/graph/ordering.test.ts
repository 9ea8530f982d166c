import fc from "fast-check";
import { expect, it } from "vitest";
import { pruneCovered } from "../../src/graph/cascade.js";
import { components, Digraph, linkSoftEdges, reachable } from "../../src/graph/digraph.js";
import { operationsOf } from "../../src/graph/operations.js";
import { postponeDeletes } from "../../src/graph/postponement.js";
import { buildWalkGraph } from "../../src/graph/walk-graph.js";
import { objectKey } from "../../src/state/object.js";
import { change, declare, stateOf, stored } from "./declare.js";

const B_ON_A = 'resource "sim_thing" "a" {}\nresource "sim_thing" "b" { name = sim_thing.a.id }';
const SIGNS = { create: "+", update: "~", "delete-create": "+", "create-delete": "+" };

function graphOf({ declarations, ancestry }, changes, state) {
  const operations = operationsOf({ changes, deferred: [] }, state, ancestry);
  return { operations, ...buildWalkGraph(declarations, [], { operations, isolation: ancestry.isolation }) };
}

/** The operations in the order of how many of the others each waits for. */
function sequence(configuration, changes, objects) {
  const { operations, graph, edges } = graphOf(declare(configuration), changes, stateOf(objects));
  linkSoftEdges(graph, edges);
  const waited = ({ node }) => {
    const above = reachable([graph.add(node)], (position) => graph.waitsFor[position]);
    return operations.filter((other) => above.has(graph.add(other.node))).length;
  };
  expect(operations.map(waited).sort()).toEqual(operations.map((_, index) => index + 1));
  return operations
    .toSorted((first, second) => waited(first) - waited(second))
    .map(({ kind, address, change }) => (kind === "delete" ? "-" : SIGNS[change.action]) + address.name)
    .join(" ");
}

it.for([
  ["both created", "create", "create", "", "+a +b"],
  ["both replaced", "delete-create", "delete-create", "", "-b -a +a +b"],
  ["both replaced, a first created", "create-delete", "delete-create", "a", "-b +a +b -a"],
  ["both replaced, both first created", "create-delete", "create-delete", "ab", "+a +b -b -a"],
  ["a first created, b updated", "create-delete", "update", "a", "+a ~b -a"],
  ["a removed last, b updated", "delete", "update", "a", "~b -a"],
  ["a removed, b updated", "delete", "update", "", "-a ~b"],
  ["b removed, a updated", "update", "delete", "", "-b ~a"],
  ["b removed last, a updated", "update", "delete", "b", "~a -b"],
  ["b removed last while a is replaced, where Terraform finds a cycle", "delete-create", "delete", "b", "-b -a +a"],
])("orders %s", ([, a, b, flagged, expected]) => {
  const objects = [
    stored("sim_thing.a", [], { createBeforeDestroy: flagged.includes("a") }),
    stored("sim_thing.b", ["sim_thing.a"], { createBeforeDestroy: flagged.includes("b") }),
  ];
  expect(sequence(B_ON_A, [change("sim_thing.a", a), change("sim_thing.b", b)], a === "create" ? [] : objects)).toBe(
    expected,
  );
});

it("deletes in the stored order where the configuration has reversed it", () => {
  const objects = [stored("sim_thing.a", ["sim_thing.b"]), stored("sim_thing.b")];
  expect(sequence(B_ON_A, [change("sim_thing.a", "delete"), change("sim_thing.b", "delete")], objects)).toBe("-a -b");
});

it("joins two blocks of 500 deletes with about 1,000 edges", () => {
  const keys = Array.from({ length: 500 }, (_, key) => key);
  const objects = keys.flatMap((key) => [
    stored(`sim_thing.a[${key}]`),
    stored(`sim_thing.b[${key}]`, ["sim_thing.a"]),
  ]);
  const changes = objects.map((object) => change(objectKey(object), "delete"));
  const { graph, edges } = graphOf(declare(B_ON_A), changes, stateOf(objects));
  const toProvider = changes.length;
  expect(graph.waitsFor.flat().length + edges.length - toProvider).toBeLessThan(1010);
});

it("keeps the calls of children whose containers would wait for each other", () => {
  const names = { web: [], db: [], out: ["web", "db"], back: ["web", "db"], https: ["web"] };
  const objects = Object.entries(names).map(([name, needs]) =>
    stored(
      `sim_thing.${name}`,
      needs.map((it) => `sim_thing.${it}`),
    ),
  );
  const changes = objects.map((object) => change(objectKey(object), "delete", { id: object.address.name }));
  const [web, db, out, back, https] = changes;
  const within = (container) => ({
    name: objectKey(container),
    containers: [container],
    paths: [[{ attribute: "id" }]],
  });
  const claims = new Map([
    [out, within(web)],
    [back, within(db)],
    [https, within(web)],
  ]);
  const declared = declare(B_ON_A);
  const pruned = pruneCovered(changes, claims, (candidates) => graphOf(declared, candidates, stateOf(objects)));
  expect(pruned.filter(({ container }) => container).map(objectKey)).toEqual(["sim_thing.https"]);
});

it.for([
  ["a delete waits", "sim_thing.old", "delete", ["sim_thing.old"], 0],
  [
    "the delete of a create-first replacement waits",
    "sim_thing.a",
    "create-delete",
    ["sim_thing.a (deposed 00000001)"],
    0,
  ],
  ["a replacement that it waits for goes ahead, with a warning", "sim_thing.a", "delete-create", [], 1],
  ["so does one that uses what it waits for", "sim_thing.between", "delete-create", [], 2, "delete-create"],
  [
    "a replacement that gives it no keys waits",
    "sim_thing.between",
    "delete-create",
    ["sim_thing.between"],
    0,
    "update",
  ],
])("while a deferred object may use it, %s", ([, address, action, postponed, warnings, actionOfSource]) => {
  const user = stored("sim_thing.b", ["sim_thing.a", "sim_thing.between", "sim_thing.old"]);
  const { ancestry } = declare(`resource "sim_thing" "a" {}
    resource "sim_thing" "between" { name = sim_thing.a.id }
    resource "sim_thing" "b" {
      for_each = toset(sim_thing.a.items)
      name = sim_thing.between.id
    }`);
  const changes = [change(address, action), ...(actionOfSource ? [change("sim_thing.a", actionOfSource)] : [])];
  const deferred = [{ reason: "instance_count_unknown", waitsFor: "", change: change("sim_thing.b", "update") }];
  const state = stateOf([user, stored(address)]);
  const round = postponeDeletes({ changes, deferred }, [user], state, ancestry);
  expect(round.deferred.slice(1).map((it) => objectKey(it.change))).toEqual(postponed);
  expect(round.diagnostics).toHaveLength(warnings);
});

it("links soft edges without a cycle, and drops only those that would close one", () => {
  const edge = fc.record({ before: fc.nat(7).map(String), after: fc.nat(7).map(String), strength: fc.nat(3) });
  const property = fc.property(fc.array(edge, { maxLength: 20 }), (edges) => {
    const graph = new Digraph();
    linkSoftEdges(graph, edges);
    expect(components(graph.waitsFor)).toHaveLength(graph.nodes.length);
    for (const { before, after } of edges) {
      const [earlier, later] = [graph.add(before), graph.add(after)];
      const isReversed = reachable([earlier], (node) => graph.waitsFor[node]).has(later);
      expect(graph.waitsFor[later].includes(earlier)).toBe(!isReversed);
    }
  });
  fc.assert(property, { seed: 1, numRuns: 300 });
});
