import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { UNKNOWN_KEY } from "../../src/config/address.js";
import { parseInstance } from "../../src/config/address-text.js";
import { decodePlan, encodePlan, looksLikePlan } from "../../src/plan/file.js";
import { unknownValue } from "../../src/values/construct.js";
import { impliedValue } from "../../src/values/json.js";
import { parseJson } from "../../src/values/json-text.js";
import { withMarks } from "../../src/values/marks.js";
import { pack } from "../../src/values/packed.js";
import { stringType } from "../../src/values/type.js";
import { SENSITIVE, type Value } from "../../src/values/value.js";
import { change, object, output, planOf, stateOf, value } from "./build.js";

function expectKept(original: Value) {
  const kept = decodePlan(encodePlan(planOf({ variables: new Map([["x", original]]) })), "plan").variables.get("x");
  expect(kept && pack(kept)).toBe(pack(original));
}

describe("a value survives", () => {
  test.each([
    ["numbers that a double cannot hold", "[18446744073709551618, 0.1, 1 / 3, -0.5]"],
    ["a string that looks like a number", '["12", tolist(["1e3"])]'],
    [
      "collections and their element types",
      "tomap({ a = toset([2, 1]), b = slice(tolist([1]), 0, 0) == [] ? toset([3]) : toset([]) })",
    ],
    ["typed nulls", "[null, tostring(null), tolist([1, null])]"],
    ["marks at any depth", 'sensitive({ a = [sensitive("x"), sensitive(null)], b = toset([sensitive(1)]) })'],
    ["unknowns", '{ a = unknown, b = tostring(unknown), c = "id-${tostring(unknown)}", d = sensitive(unknown) }'],
    ["awkward keys", '[{ "__proto__" = 1, "10" = 2, "9" = 3 }, tomap({ type = 1, data = 2 })]'],
  ])("with %s", (_, text) => expectKept(value(text)));

  test("with refinements and marks together", () =>
    expectKept(withMarks(unknownValue(stringType, { notNull: true, prefix: "a-" }), SENSITIVE)));

  test("whatever its shape", () => {
    fc.assert(
      fc.property(fc.json(), (text) => expectKept(impliedValue(parseJson(text)))),
      { seed: 1, numRuns: 60 },
    );
  });
});

test("every part of a plan survives", () => {
  const replacement = change('module.m["a"].sim_thing.b[0]', "create-delete", '{ id = "b" }', "{ id = unknown }", {
    previousAddress: parseInstance("sim_thing.old"),
    reason: "replace_because_cannot_update",
    replacePaths: [[{ attribute: "disk" }, { key: 0 }]],
    importing: { identity: value('{ name = "b" }') },
    beforeIdentity: value('{ name = "b" }'),
    private: new Uint8Array([0, 255]),
    deposeAs: "00000001",
    container: "sim_thing.box",
  });
  const later = change("sim_thing.later", "create", "null", "{}");
  const plan = planOf({
    priorState: stateOf(object("sim_thing.a", '{"id":"a"}')),
    changes: [change("sim_thing.a", "no-op", '{ id = "a" }', '{ id = "a" }'), replacement],
    drift: [change("sim_thing.c", "delete", '{ id = "c" }', "null", { deposed: "deadbeef" })],
    deferred: [
      {
        reason: "instance_count_unknown",
        waitsFor: "count",
        change: {
          ...later,
          address: { ...later.address, module: [{ name: "m", key: UNKNOWN_KEY }], key: UNKNOWN_KEY },
        },
      },
    ],
    relevantAttributes: [{ address: parseInstance("sim_thing.a"), path: [{ attribute: "id" }] }],
    outputs: [output("o", "update", "1", "null", true)],
  });
  expect(decodePlan(encodePlan(plan), "plan")).toEqual(plan);
});

test("a type, and the value of an unchanged object, are stored once", () => {
  const changes = [0, 1, 2].map((index) =>
    change(`sim_thing.a[${index}]`, "no-op", `{ attribute = "text-${index}" }`, `{ attribute = "text-${index}" }`),
  );
  const text = encodePlan(planOf({ changes }));
  expect(text.match(/"attribute"/g)).toHaveLength(1);
  expect(text.match(/text-1/g)).toHaveLength(1);
});

describe("a file is refused", () => {
  const good = encodePlan(planOf());
  test.each([
    ["from Terraform", "PK\u0003\u0004\u0014", /saved.tfplan is a zip archive/, true],
    ["that is empty", "", /is empty/, false],
    ["that holds a state", '{"version":4}', /not a plan/, false],
    ["cut short", good.slice(0, -5), /Damaged/, true],
    ["cut inside its header", good.slice(0, 20), /Damaged/, true],
    ["edited", good.replace("default", "staging"), /Damaged/, true],
    ["with other line endings", good.replaceAll("\n", "\r\n"), /line endings/, true],
    ["from a newer cairn", good.replace("cairn-plan 1", "cairn-plan 99"), /format 99/, true],
  ])("%s", (_, text, message, isMeantAsPlan) => {
    expect(() => decodePlan(text, "saved.tfplan")).toThrow(message);
    expect(looksLikePlan(text)).toBe(isMeantAsPlan);
  });
});
