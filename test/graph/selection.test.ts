import { expect, it } from "vitest";
import { formatInstance, parseInstance, parseTarget } from "../../src/config/address-text.js";
import { relocate } from "../../src/graph/moves.js";
import { removalOf } from "../../src/graph/removals.js";
import { selectDeclarations, selectDoomed } from "../../src/graph/targeting.js";
import { objectKey } from "../../src/state/object.js";
import { declare, SIM, stored } from "./declare.js";

const CHAIN = `
resource "sim_thing" "net" {}
resource "sim_thing" "vm" { name = sim_thing.net.id }
resource "sim_thing" "dns" {
  name = sim_thing.vm.id
  lifecycle { create_before_destroy = true }
}
resource "sim_thing" "other" {}
output "net" { value = sim_thing.net.id }
output "both" { value = [sim_thing.net.id, sim_thing.dns.id] }`;

const focus = (targets, excludes = []) => ({ targets: targets.map(parseTarget), excludes: excludes.map(parseTarget) });

it.for([
  [
    "a target, what it needs, and outputs that read only those",
    focus(["sim_thing.vm"]),
    ["sim_thing.net", "sim_thing.vm", "output.net"],
  ],
  [
    "all but what depends on an exclusion",
    focus([], ["sim_thing.vm"]),
    ["sim_thing.net", "sim_thing.vm", "sim_thing.other", "output.net"],
  ],
])("selects %s", ([, given, expected]) => {
  const { declarations, ancestry } = declare(CHAIN);
  expect([...selectDeclarations(declarations, ancestry, given, []).keys()]).toEqual([SIM, ...expected]);
});

it("spreads create_before_destroy to all dependencies, and stores them transitively", () => {
  const { ancestry } = declare(CHAIN);
  expect(ancestry.resourcesAbove("sim_thing.dns")).toEqual(["sim_thing.net", "sim_thing.vm"]);
  expect(["net", "other"].map((name) => ancestry.createsBeforeDestroying(`sim_thing.${name}`))).toEqual([true, false]);
});

it.for([
  [
    "a target and its users in the same module instance",
    focus(["module.m[0].sim_thing.net"]),
    ["module.m[0].sim_thing.net", "module.m[0].sim_thing.vm"],
  ],
  [
    "all but an exclusion and what it uses",
    focus([], ["module.m[0].sim_thing.vm"]),
    ["module.m[1].sim_thing.net", "module.m[1].sim_thing.vm"],
  ],
])("destroys %s", ([, given, expected]) => {
  const objects = [0, 1].flatMap((key) => [
    stored(`module.m[${key}].sim_thing.net`),
    stored(`module.m[${key}].sim_thing.vm`, ["module.m.sim_thing.net"]),
  ]);
  expect(selectDoomed(objects, given).map(objectKey)).toEqual(expected);
});

const moved = (from, to) => `moved {\n from = ${from}\n to = ${to}\n}\n`;

it.for([
  ["keeps keys in a rename", moved("sim_thing.a", "sim_thing.b"), ['sim_thing.a["x"]'], ['sim_thing.b["x"]']],
  [
    "follows a chain",
    moved("sim_thing.b", "sim_thing.c") + moved("sim_thing.a", "sim_thing.b"),
    ["sim_thing.a"],
    ["sim_thing.c"],
  ],
  ["moves a module instance", moved("module.a", "module.b[0]"), ["module.a.sim_thing.x"], ["module.b[0].sim_thing.x"]],
  ["implies index 0 for a new count", 'resource "sim_thing" "a" { count = 2 }', ["sim_thing.a"], ["sim_thing.a[0]"]],
  ["leaves an object whose place is taken", moved("sim_thing.a", "sim_thing.b"), ["sim_thing.a", "sim_thing.b"], []],
])("a move %s", ([, text, addresses, expected]) => {
  const { relocations } = relocate(declare(text).root, addresses.map(parseInstance));
  expect(relocations.map(({ to }) => formatInstance(to))).toEqual(expected);
});

it("keeps an object if any removed block says so", () => {
  const removed = (from, destroy) => `removed {\n from = ${from}\n lifecycle { destroy = ${destroy} }\n}\n`;
  const { root } = declare(removed("module.m", false) + removed("module.m.sim_thing.a", true));
  const destroys = (address) => removalOf(root, parseInstance(address))?.destroy;
  expect(["module.m[1].sim_thing.a", "module.m[1].sim_thing.b", "sim_thing.a"].map(destroys)).toEqual([
    false,
    false,
    undefined,
  ]);
});
