import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { ignoreChanges } from "../../src/providers/ignore-changes.js";
import { plannedDataValue, proposedValue } from "../../src/providers/proposal.js";
import { compatibilityProblems, normaliseLegacy, planProblems } from "../../src/providers/validity.js";
import { identical } from "../../src/values/identical.js";
import { fromNative, toNative, UNKNOWN } from "../../src/values/native.js";
import { block, decode, optional, state, thing } from "./schemas.js";

const part = (type, label, serial = "null") => `${type} {\nlabel = ${label}\nserial = ${serial}\n}\n`;

describe("the proposed value", () => {
  test.each([
    ["keeps what is computed", "id = 1\nsize = 2\nname = 3", "", { id: "1", size: "2", name: null }],
    ["prefers the configuration", "size = 2", "size = unknown", { size: UNKNOWN }],
    [
      "pairs lists by position",
      part("disk", 1, 7),
      part("disk", 2) + part("disk", 1),
      { disk: [{ serial: "7" }, { serial: null }] },
    ],
    ["pairs maps by label", part('named "a"', 1, 7), part('named "a"', 2), { named: { a: { serial: "7" } } }],
    [
      "pairs sets by what is configured",
      part("rule", 1, 7) + part("rule", 2, 8),
      part("rule", 2) + part("rule", 3),
      {
        rule: [
          { label: "2", serial: "8" },
          { label: "3", serial: null },
        ],
      },
    ],
    ["drops a removed block", part("single", 1, 7), "", { single: null }],
    ["drops a nested attribute that was configured", "policy = { text = 1 }", "", { policy: null }],
    ["keeps a nested attribute that was computed", "policy = { digest = 1 }", "", { policy: { digest: "1" } }],
  ])("%s", (_name, prior, configuration, expected) => {
    expect(toNative(proposedValue(thing, state(prior), decode(configuration)))).toMatchObject(expected);
  });

  test("of a data source is unknown where computed", () => {
    const planned = toNative(plannedDataValue(thing, decode(`size = 1\n${part("disk", 1)}`)));
    expect(planned).toMatchObject({ id: UNKNOWN, size: "1", name: null, disk: [{ label: "1", serial: UNKNOWN }] });
  });

  test("of an unchanged configuration is the prior state, and a valid plan", () => {
    const labels = fc.uniqueArray(fc.nat(20), { maxLength: 3 });
    const property = fc.property(labels, labels, (disks, rules) => {
      const write = (serial) =>
        [...disks.map((n) => part("disk", n, serial(n))), ...rules.map((n) => part("rule", n, serial(n)))].join("");
      const [prior, configuration] = [state(`id = 1\n${write((n) => 99 - n)}`), decode(write(() => "null"))];
      const proposed = proposedValue(thing, prior, configuration);
      expect(identical(proposed, prior)).toBe(true);
      expect(planProblems(thing, prior, configuration, proposed)).toEqual([]);
    });
    fc.assert(property, { seed: 2, numRuns: 50 });
  });
});

describe("ignore_changes", () => {
  const tags = { attribute: "tags" };
  test.each([
    ["an attribute", "name = 1", "name = 2\nsize = 3", [[{ attribute: "name" }]], { name: "1", size: "3" }],
    [
      "a changed key",
      "tags = { a = 1, b = 1 }",
      "tags = { a = 2, b = 2 }",
      [[tags, { key: "a" }]],
      { tags: { a: "1", b: "2" } },
    ],
    ["a removed key", "tags = { a = 1 }", "", [[tags, { key: "a" }]], { tags: { a: "1" } }],
    ["a key that neither has", "", "", [[tags, { key: "a" }]], { tags: null }],
    [
      "a key after a dot, which names nothing",
      "tags = { a = 1 }",
      "tags = { a = 2 }",
      [[tags, { attribute: "a" }]],
      { tags: { a: "2" } },
    ],
    ["an unknown map", "tags = { a = 1 }", "tags = unknown", [[tags]], { tags: UNKNOWN }],
    [
      "inside a block",
      part("disk", 1),
      part("disk", 2, 3),
      [[{ attribute: "disk" }, { key: 0 }, { attribute: "label" }]],
      { disk: [{ label: "1", serial: "3" }] },
    ],
    ["a block that is new", "", part("disk", 2), [[{ attribute: "disk" }, { key: 0 }]], { disk: [{ label: "2" }] }],
    ["all", "id = 1\nsize = 2\nname = 3", "name = 4", "all", { id: null, size: "2", name: "3" }],
  ])("%s", (_name, prior, configuration, ignored, expected) => {
    expect(toNative(ignoreChanges(thing, state(prior), decode(configuration), ignored))).toMatchObject(expected);
  });

  test("an added key", () => {
    const ignored = ignoreChanges(thing, state(""), decode("tags = { a = 1, b = 2 }"), [[tags, { key: "a" }]]);
    expect(toNative(ignored).tags).toEqual({ b: "2" });
  });
});

const placesIn = (problems) => problems.map((text) => text.split(" ")[0]);

describe("a plan's validity", () => {
  test.each([
    ["computed values", "", "", "id = unknown\nsize = 1", []],
    ["the prior value for a configured one", "name = 1", "name = 2", "name = 1", []],
    ["another value", "name = 1", "name = 2", "name = 3", ["name"]],
    ["a value for nothing", "name = 1", "", "name = 1", ["name"]],
    ["a write-only value", "", "password = 1", "password = 1", ["password"]],
    ["a dropped write-only value", "", "password = 1", "", []],
    ["a missing block", "", part("disk", 1), "", ["disk"]],
    ["inside a block", "", part("disk", 1), part("disk", 2, 3), ["disk[0].label"]],
    ["an invented block", "", "", part("single", 1), ["single"]],
    ["inside a nested attribute", "", "policy = { text = 1 }", "policy = { text = 2, digest = 3 }", ["policy.text"]],
  ])("%s", (_name, prior, configuration, planned, places) => {
    expect(placesIn(planProblems(thing, state(prior), decode(configuration), state(planned)))).toEqual(places);
  });
});

describe("a result's agreement with its plan", () => {
  test.each([
    ["unknowns become anything", "id = unknown\ntags = { a = unknown }", "id = 1\ntags = { a = null }", []],
    ["a refinement holds", "name = prefixed", 'name = "a-b"', []],
    ["a refinement is broken", "name = prefixed", 'name = "b"', ["name"]],
    ["known becomes unknown", "name = 1", "name = unknown", ["name"]],
    ["a key appears", "tags = {}", "tags = { a = 1 }", ["tags"]],
    ["a block changes", part("disk", 1), part("disk", 2), ["disk[0].label"]],
    ["set members merge", part("rule", 1, "unknown") + part("rule", "unknown", 2), part("rule", 1, 2), []],
    ["a set grows", part("rule", "unknown"), part("rule", 1) + part("rule", 2), ["rule"]],
  ])("%s", (_name, planned, actual, places) => {
    expect(placesIn(compatibilityProblems(thing, state(planned), state(actual)))).toEqual(places);
  });

  test("problems repeat no value and no key", () => {
    const problems = compatibilityProblems(
      thing,
      state('tags = { hush = "hush" }'),
      state('tags = { hush = "hush2" }'),
    );
    expect(problems.join()).toMatch(/^tags (?!.*hush)/);
  });
});

test("null blocks of the legacy SDK become empty", () => {
  const inner = block({ a: optional }, { set: { nesting: "set", block: block({}) } });
  const schema = block({}, { list: { nesting: "list", block: inner }, one: { nesting: "single", block: inner } });
  const value = fromNative({ list: [{ a: null, set: null }], one: null }, schema.type);
  expect(toNative(normaliseLegacy(schema, value))).toEqual({ list: [{ a: null, set: [] }], one: null });
});
