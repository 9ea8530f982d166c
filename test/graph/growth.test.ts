import fc from "fast-check";
import { expect, it } from "vitest";
import { formatInstance, parseInstance } from "../../src/config/address-text.js";
import { linkSoftEdges, reachable } from "../../src/graph/digraph.js";
import { checkMoves, relocate } from "../../src/graph/moves.js";
import { operationsOf } from "../../src/graph/operations.js";
import { buildWalkGraph } from "../../src/graph/walk-graph.js";
import { objectKey } from "../../src/state/object.js";
import { change, declare, stateOf, stored } from "./declare.js";

const range = (length: number) => Array.from({ length }, (_, index) => index);
const blocks = (length: number, prefix: string) => range(length).map((index) => `sim_thing.${prefix}${index}`);
const moved = (from: string, to: string) => `moved {\nfrom = ${from}\nto = ${to}\n}\n`;

function graphOf(objects, actionOf = (_: number) => "delete") {
  const { declarations, ancestry } = declare("");
  const changes = objects.map((object, index) => change(objectKey(object), actionOf(index)));
  const operations = operationsOf({ changes, deferred: [] }, stateOf(objects), ancestry);
  return { operations, ...buildWalkGraph(declarations, [], { operations, isolation: ancestry.isolation }) };
}

function linkedEdges(objects): number {
  const { graph, edges } = graphOf(objects);
  linkSoftEdges(graph, edges);
  return graph.waitsFor.flat().length;
}

it("orders the deletes of a chain with a few dozen edges for each", () => {
  const chain = blocks(1000, "link");
  expect(linkedEdges(chain.map((block, index) => stored(block, chain.slice(0, index).sort())))).toBeLessThan(50_000);
});

it("orders the deletes of 500 blocks that each depend on 500 others with a few edges for each", () => {
  const used = blocks(500, "used").sort();
  const users = blocks(500, "user").map((block) => stored(block, [...used]));
  expect(linkedEdges([...used.map((block) => stored(block)), ...users])).toBeLessThan(2500);
});

it("orders against a long list as against its parts, cycles included", () => {
  const all = blocks(70, "b");
  const shape = fc.record({
    action: fc.constantFrom("delete", "update", "delete-create", "create-delete"),
    createBeforeDestroy: fc.boolean(),
  });
  const shapes = fc.array(shape, { minLength: 74, maxLength: 74 });
  const property = fc.property(shapes, fc.nat(3), (drawn, backwards) => {
    const users = blocks(4, "user");
    const objects = [...all, ...users].map((block, index) =>
      stored(block, index >= all.length ? all : index < backwards ? users.slice(index) : [], drawn[index]),
    );
    const order = (isBundled: boolean) => {
      const { operations, graph, edges } = graphOf(objects, (index) => drawn[index]?.action ?? "");
      expect(edges.some(({ parts }) => parts)).toBe(true);
      linkSoftEdges(graph, isBundled ? edges : edges.flatMap((edge) => edge.parts?.() ?? edge));
      return operations.map(({ node }) => {
        const above = reachable([graph.add(node)], (position) => graph.waitsFor[position] ?? []);
        return operations.flatMap((other) => (above.has(graph.add(other.node)) ? other.node : [])).join();
      });
    };
    expect(order(true)).toEqual(order(false));
  });
  fc.assert(property, { seed: 1, numRuns: 15 });
});

it("shares one list among the blocks that depend on the same module", () => {
  const module = blocks(3, "b").map((block) => `resource "sim_thing" "${block.split(".")[1]}" {}\n`);
  const { ancestry } = declare(
    'module "a" { source = "./m" }\nmodule "b" {\nsource = "./m"\ndepends_on = [module.a]\n}',
    {
      "m/main.tf": module.join(""),
    },
  );
  const above = ancestry.resourcesAbove("module.b.sim_thing.b0");
  expect(above).toEqual(blocks(3, "b").map((block) => `module.a.${block}`));
  expect(ancestry.resourcesAbove("module.b.sim_thing.b2")).toBe(above);
});

it("looks only at the move that speaks of an object", () => {
  const { root } = declare(
    range(200)
      .map((key) => moved(`sim_thing.a[${key}]`, `sim_thing.b["${key}"]`))
      .join(""),
  );
  let reads = 0;
  const counted = (text: string) =>
    new Proxy(parseInstance(text), {
      get(address, name) {
        reads++;
        return address[name];
      },
    });
  const { relocations } = relocate(
    root,
    range(200).map((key) => counted(`sim_thing.a[${key}]`)),
  );
  expect(reads).toBeLessThan(200 * 60);
  expect(relocations.map(({ to }) => formatInstance(to))).toEqual(range(200).map((key) => `sim_thing.b["${key}"]`));
});

it("follows a chain of moves that is longer than the stack is deep, and finds the move that closes it", () => {
  const chain = range(12_000).map((index) => moved(`sim_thing.n${index}`, `sim_thing.n${index + 1}`));
  const { root } = declare(chain.reverse().join("") + moved("sim_thing.n12000", "sim_thing.n0"));
  expect(checkMoves(root)).toMatchObject([{ summary: "Cycle of moves" }]);
  expect(relocate(root, [parseInstance("sim_thing.n0")]).relocations).toEqual([]);
});

it("tells a call that feeds itself from those that only feed each other", () => {
  const call = (name: string, first: string, second = "1") =>
    `module "${name}" {\nsource = "./m"\ncount = 2\nfirst = ${first}\nsecond = ${second}\n}\n`;
  const { root, ancestry } = declare(
    call("a", "1") +
      call("b", "module.a[0].first", "module.c[0].first") +
      call("c", "module.a[0].first", "module.b[0].first") +
      call("d", "1", "module.e[0].first") +
      call("e", "module.d[0].first"),
    { "m/main.tf": 'variable "first" {}\nvariable "second" {}\noutput "first" { value = var.first }' },
  );
  const entangled = [...root.children].filter(([, child]) => ancestry.isolation.callAround(child) === undefined);
  expect(entangled.map(([name]) => name)).toEqual(["d"]);
});

it("only warns of a wrong reference in the content of any one of many dynamic blocks", () => {
  const dynamic = (index: number) =>
    `dynamic "rule" {\nfor_each = var.each${index}\ncontent { port = var.inner${index} }\n}\n`;
  const { declarations } = declare(`resource "sim_thing" "a" {\n${range(9).map(dynamic).join("")}name = var.last\n}`);
  const found = declarations.get("sim_thing.a")?.diagnostics ?? [];
  const warned = found
    .filter(({ severity }) => severity === "warning")
    .map(({ detail }) => /"(\w+)"/.exec(detail ?? "")?.[1]);
  expect([found.length, warned]).toEqual([19, range(9).map((index) => `inner${index}`)]);
});

/** The deletes of containers, and of two blocks whose instances lie in them. The second block depends on the first. */
function graphOfChildren(containers: number, homes: readonly number[], userHomes: readonly number[]) {
  const { declarations, ancestry } = declare("");
  const children = (name: string, places: readonly number[], used: string[]) =>
    places.map((place, index) => ({
      object: stored(`sim_thing.${name}[${index}]`, used),
      container: `sim_thing.group[${place}]`,
    }));
  const all = [
    ...range(containers).map((index) => ({ object: stored(`sim_thing.group[${index}]`), container: undefined })),
    ...children("rule", homes, ["sim_thing.group"]),
    ...children("user", userHomes, ["sim_thing.group", "sim_thing.rule"]),
  ];
  const changes = all.map(({ object, container }) => ({ ...change(objectKey(object), "delete"), container }));
  const operations = operationsOf({ changes, deferred: [] }, stateOf(all.map(({ object }) => object)), ancestry);
  return { operations, ...buildWalkGraph(declarations, [], { operations, isolation: ancestry.isolation }) };
}

it("orders two blocks that lie in the same 500 containers with a few edges for each", () => {
  const { graph, edges } = graphOfChildren(500, range(500), range(500));
  expect(graph.waitsFor.flat().length + edges.length).toBeLessThan(10_000);
});

it.each([0, 37, 99, 100])(
  "deletes container %i, which holds a user, before all others that hold what it uses",
  (home) => {
    const { operations, graph, edges } = graphOfChildren(101, range(100), [home]);
    linkSoftEdges(graph, edges);
    const user = graph.add(operations.at(-1)?.node ?? "");
    const later = range(101).filter((index) =>
      reachable([graph.add(operations[index]?.node ?? "")], (position) => graph.waitsFor[position] ?? []).has(user),
    );
    expect(later).toEqual(range(100).filter((index) => index !== home));
  },
);

it("suggests a name for only the first of thousands of wrong references", () => {
  const text = range(1500).map((index) => `locals { b${index} = local.c${index} }\n`);
  const found = [...declare(text.join("")).declarations.values()].flatMap(({ diagnostics }) => diagnostics);
  expect(found).toHaveLength(1500);
  expect([found[0]?.detail, found.at(-1)?.detail]).toEqual([
    expect.stringContaining('Did you mean "b0"?'),
    expect.stringContaining("Declare it"),
  ]);
});
