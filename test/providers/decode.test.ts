import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { emptyValue } from "../../src/providers/block-schema.js";
import { bodyTraversals, rangeOfPath } from "../../src/providers/body-references.js";
import {
  checkSteps,
  misplacedEphemeralPaths,
  sensitivePaths,
  withoutWriteOnly,
  writeOnlyPaths,
} from "../../src/providers/schema-paths.js";
import { parseExpression } from "../../src/syntax/parse.js";
import { textOf } from "../../src/syntax/source.js";
import { identical } from "../../src/values/identical.js";
import { pathsMarked } from "../../src/values/marks.js";
import { toNative, UNKNOWN } from "../../src/values/native.js";
import { formatPath } from "../../src/values/path.js";
import { dynamicType, setType, stringType } from "../../src/values/type.js";
import { SENSITIVE } from "../../src/values/value.js";
import { block, bodyOf, decode, optional, thing } from "./schemas.js";

const dynamic = (type, forEach, content, more = "") =>
  `dynamic "${type}" {\nfor_each = ${forEach}\n${more}\ncontent {\n${content}\n}\n}\n`;

const legacy = block({ ingress: { type: setType(block({ from: optional, to: optional }).type), optional: true } });

test("dynamic blocks within one another are refused once they hold too much", () => {
  const many = `[${"1,".repeat(1000)}]`;
  const text = dynamic("outer", many, dynamic("inner", many, `label = "${"x".repeat(6400)}"`));
  expect(() => decode(text)).toThrow(/at most 1000000 values/);
});

describe("decoding", () => {
  test.each([
    ["nothing", "", { name: null, disk: [], rule: [], named: {}, single: null, group: { label: null } }],
    ["conversion", "name = 1\ntags = { a = true }", { name: "1", tags: { a: "true" } }],
    ["a null for a computed attribute", "id = null", { id: null }],
    ["optional nested attributes", "ports = { a = { number = 1 } }", { ports: { a: { number: "1", key: null } } }],
    ["equal set blocks", 'rule { label = "a" }\nrule { label = "a" }', { rule: [{ label: "a" }] }],
    ["labelled blocks", 'named "a" { label = "b" }', { named: { a: { label: "b" } } }],
    ["JSON", '{"name": "${1 + 1}", "disk": [{"label": "a"}]}', { name: "2", disk: [{ label: "a" }] }],
    [
      "dynamic among static blocks",
      `disk { label = "a" }\n${dynamic("disk", '{ k = "v" }', 'label = "${disk.key}${disk.value}"')}disk { label = "z" }`,
      { disk: [{ label: "a" }, { label: "kv" }, { label: "z" }] },
    ],
    [
      "nested dynamic blocks",
      dynamic("outer", '[["a", "b"]]', dynamic("inner", "o.value", 'label = "${o.key}${inner.value}"'), "iterator = o"),
      { outer: [{ inner: [{ label: "0a" }, { label: "0b" }] }] },
    ],
    ["dynamic labels", dynamic("named", '["a"]', "", "labels = [named.value]"), { named: { a: { label: null } } }],
    [
      "a dynamic block in JSON",
      '{"dynamic": {"disk": {"for_each": ["a"], "iterator": "it", "content": {"label": "${it.value}"}}}}',
      { disk: [{ label: "a" }] },
    ],
    [
      "an unknown for_each, whose content is not evaluated",
      dynamic("disk", "unknown", "label = [][0]"),
      { disk: UNKNOWN },
    ],
    [
      "an unknown for_each of one block",
      dynamic("single", "unknown", "label = 1"),
      { single: { label: UNKNOWN, serial: null } },
    ],
  ])("%s", (_name, text, expected) => {
    expect(toNative(decode(text))).toMatchObject(expected);
  });

  test.each([
    ["a misspelt argument", "nmae = 1", /Did you mean "name"/],
    ["a misspelt dynamic block", dynamic("dsk", "[]", ""), /Did you mean "disk"/],
    ["a computed attribute", 'id = "a"', /Read-only/],
    ["a missing nested attribute", "ports = { a = {} }", /number/],
    ["too many blocks", dynamic("disk", "[1, 2, 3, 4]", ""), /Too many "disk"/],
    ["two single blocks", "single {}\nsingle {}", /Too many "single"/],
    ["a repeated label", 'named "a" {}\nnamed "a" {}', /Duplicate/],
    ["a null for_each", dynamic("disk", "null", ""), /is null/],
    ["a string for_each", dynamic("disk", '"a"', ""), /is a string/],
    ["no content", 'dynamic "disk" { for_each = [] }', /exactly one "content"/],
    ["a sensitive label", dynamic("named", "secrets", "", "labels = [named.value]"), /label must be/],
    ["a mistake under an unknown for_each", dynamic("disk", "unknown", "lable = 1"), /Did you mean "label"/],
    ["several at once", "name = []\ntags = 1", /"name".*"tags"/s],
  ])("refuses %s", (_name, text, message) => {
    expect(() => decode(text)).toThrow(message);
  });

  test("required arguments and blocks must be there, unless for_each is unknown", () => {
    const strict = block(
      { a: { type: stringType, required: true } },
      { b: { nesting: "list", block: block({}), minimumItems: 1 } },
    );
    expect(() => decode("", strict)).toThrow(/"a".*Too few "b"/s);
    expect(toNative(decode(`a = 1\n${dynamic("b", "unknown", "")}`, strict))).toEqual({ a: "1", b: UNKNOWN });
  });

  test("blocks with dynamic attributes may differ in type", () => {
    const loose = block({}, { b: { nesting: "list", block: block({ v: { type: dynamicType, optional: true } }) } });
    expect(toNative(decode("b { v = 1 }\nb { v = [] }", loose))).toEqual({ b: [{ v: 1 }, { v: [] }] });
  });

  test.each([
    ["absent", "", null],
    ["an argument", "ingress = []", []],
    ["blocks", "ingress { from = 1 }", [{ from: "1", to: null }]],
    ["an empty dynamic block", dynamic("ingress", "[]", ""), null],
    ["JSON", '{"ingress": []}', []],
  ])("a legacy list of objects as %s", (_name, text, ingress) => {
    expect(toNative(decode(text, legacy))).toEqual({ ingress });
  });

  test("a sensitive for_each marks what it makes", () => {
    const value = decode(dynamic("disk", "secrets", "label = 1") + dynamic("single", "secrets", "label = 1"));
    expect(pathsMarked(value, SENSITIVE).map(formatPath).sort()).toEqual(["disk[0]", "disk[0].label", "single.label"]);
  });

  test("a dynamic block equals the blocks written out", () => {
    const property = fc.property(fc.array(fc.nat(5), { maxLength: 6 }), (labels) => {
      const written = labels.map((label) => `rule { label = ${label} }\n`).join("");
      return identical(decode(written), decode(dynamic("rule", `[${labels}]`, "label = rule.value")));
    });
    fc.assert(property, { seed: 1, numRuns: 50 });
    expect(identical(decode(""), emptyValue(thing))).toBe(true);
  });
});

describe("reading a body without evaluating it", () => {
  const text = `name = var.a\n${dynamic("outer", "outer.b", dynamic("inner", "outer.value", "label = [inner.key, local.c]"))}`;

  test.each([
    ["with a schema", thing],
    ["without one", undefined],
  ])("references leave out iterators, %s", (_name, schema) => {
    expect(bodyTraversals(bodyOf(text), schema).map(({ range }) => textOf(range))).toEqual([
      "var.a",
      "outer.b",
      "local.c",
    ]);
  });

  test.each([
    [[{ attribute: "name" }], "1"],
    [[{ attribute: "disk" }, { key: 1 }, { attribute: "label" }], "3"],
    [[{ attribute: "disk" }, { key: 1 }, { attribute: "serial" }], "disk"],
    [[{ attribute: "size" }], undefined],
  ])("the range of %j", (path, expected) => {
    const range = rangeOfPath(bodyOf("name = 1\ndisk { label = 2 }\ndisk { label = 3 }"), thing, path);
    expect(range && textOf(range)).toBe(expected);
  });
});

describe("paths that the schema singles out", () => {
  const value = decode("name = fleeting\npassword = fleeting\nports = { a = { number = 1 } }\nlogin {}");

  test("sensitive ones, null or not", () => {
    expect(sensitivePaths(thing, value).map(formatPath)).toEqual(["secret", 'ports["a"].key', "login"]);
  });

  test("only write-only attributes may be ephemeral, and they are dropped", () => {
    expect(misplacedEphemeralPaths(thing, value).map(formatPath)).toEqual(["name"]);
    expect(writeOnlyPaths(thing, value).map(formatPath)).toEqual(["password"]);
    expect(writeOnlyPaths(thing, withoutWriteOnly(thing, value))).toEqual([]);
  });

  test.each([
    ["x.disk[0].label", undefined],
    ["x.named.any.label", undefined],
    ["x.tags.any", undefined],
    ["x.nmae", /Did you mean "name"/],
    ["x.disk.label", /Missing index/],
    ["x.rule[0]", /Cannot index a set/],
    ['x.single["label"]', /Invalid index/],
    ["x.tags.a.b", /./],
  ])("the reference %s", (text, message) => {
    const check = expect(() => checkSteps(thing, parseExpression({ name: "x", text }).steps));
    if (message) check.toThrow(message);
    else check.not.toThrow();
  });
});
