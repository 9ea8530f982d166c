import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { nullValue, numberValue, stringValue, unknownValue } from "../../src/values/construct.js";
import { identical } from "../../src/values/identical.js";
import { decodeJson, encodeJson, fromJsonData, impliedValue, toJsonData } from "../../src/values/json.js";
import { parseJson, stringifyJson } from "../../src/values/json-text.js";
import { decodeMessagePack, encodeMessagePack } from "../../src/values/msgpack.js";
import { fromNative, toNative, UNKNOWN } from "../../src/values/native.js";
import { parseNumber } from "../../src/values/number.js";
import { pack, unpack } from "../../src/values/packed.js";
import { ValueError } from "../../src/values/path.js";
import {
  dynamicType,
  listType,
  mapType,
  numberType,
  objectType,
  stringType,
  typesEqual,
} from "../../src/values/type.js";
import { typeFromJson, typeToJson } from "../../src/values/type-text.js";
import { settings, types, values } from "./arbitrary.js";

const number = (text: string) => numberValue(parseNumber(text));
const hex = (bytes: Uint8Array) => Buffer.from(bytes).toString("hex");
const bytes = (text: string) => Buffer.from(text, "hex");

describe("a round trip keeps", () => {
  test("a type", () =>
    fc.assert(
      fc.property(types, (type) => typesEqual(typeFromJson(typeToJson(type)), type)),
      settings,
    ));

  test("a value through JSON, with its type or carrying it", () =>
    fc.assert(
      fc.property(values(), fc.boolean(), (value, open) => {
        const type = open ? dynamicType : value.type;
        expect(identical(decodeJson(encodeJson(value, type), type), value)).toBe(true);
        expect(identical(fromJsonData(toJsonData(value, type), type), value)).toBe(true);
        expect(stringifyJson(toJsonData(value, type))).toBe(encodeJson(value, type));
      }),
      settings,
    ));

  test("unknowns and refinements through MessagePack", () =>
    fc.assert(
      fc.property(values({ unknown: true }), fc.boolean(), (value, open) => {
        const type = open ? dynamicType : value.type;
        expect(pack(decodeMessagePack(encodeMessagePack(value, type), type))).toBe(pack(value));
      }),
      settings,
    ));

  test("everything through pack", () =>
    fc.assert(
      fc.property(values({ unknown: true, marks: true }), (value) => {
        expect(unpack(pack(value))).toEqual(value);
      }),
      settings,
    ));

  test("JavaScript data", () => {
    const data = { list: [1, 0.1, 2n ** 70n, null, UNKNOWN], ["__proto__"]: { on: true } };
    expect(toNative(fromNative(data))).toEqual(data);
  });
});

describe("damaged input gives a value or a ValueError", () => {
  const survives = (action: () => unknown) => {
    try {
      action();
    } catch (caught) {
      expect(caught).toBeInstanceOf(ValueError);
    }
  };
  const damage = fc.array(fc.tuple(fc.nat(), fc.nat(255)), { minLength: 1, maxLength: 3 });
  const damaged = (original: Uint8Array | string, edits: [number, number][]) => {
    const copy = Buffer.from(original);
    for (const [position, byte] of edits) copy[position % copy.length] = byte;
    return copy;
  };

  test("any bytes as MessagePack", () =>
    fc.assert(
      fc.property(fc.uint8Array(), types, (data, type) => survives(() => decodeMessagePack(data, type))),
      settings,
    ));

  test("any JSON as any type", () =>
    fc.assert(
      fc.property(fc.json(), types, (text, type) => survives(() => decodeJson(text, type))),
      settings,
    ));

  test("each encoding with a few bytes changed", () =>
    fc.assert(
      fc.property(values({ unknown: true, marks: true }), values(), damage, (value, known, edits) => {
        survives(() => decodeMessagePack(damaged(encodeMessagePack(value, dynamicType), edits), dynamicType));
        survives(() => unpack(damaged(pack(value), edits).toString()));
        survives(() => decodeJson(damaged(encodeJson(known, dynamicType), edits).toString(), dynamicType));
      }),
      settings,
    ));
});

describe("MessagePack", () => {
  test.each([
    ["a small integer", number("5"), "05"],
    ["a 64-bit integer", number("9007199254740993"), "d30020000000000001"],
    ["a fraction that a double holds exactly", number("0.5"), "cb3fe0000000000000"],
    ["any other fraction, as digits", number("0.1"), "a3302e31"],
    ["infinity", number("Inf"), "cb7ff0000000000000"],
    ["an unknown", unknownValue(stringType), "d40000"],
    ["a refined unknown", unknownValue(stringType, { notNull: true, prefix: "a" }), "c7060c8201c202a161"],
  ])("writes %s", (_, value, expected) => expect(hex(encodeMessagePack(value, value.type))).toBe(expected));

  test.each([
    ["a double as the decimal that was configured", "cb3fb999999999999a", number("0.1")],
    ["an unsigned 64-bit integer", "cfffffffffffffffff", number("18446744073709551615")],
    ["an unknown with no payload", "c70000", unknownValue(numberType)],
    ["an unknown refined to null", "c7030c8101c3", nullValue(numberType)],
  ])("reads %s", (_, data, expected) => expect(decodeMessagePack(bytes(data), numberType)).toEqual(expected));

  test.each([
    ["nothing", ""],
    ["not a number", "91cb7ff8000000000000"],
    ["an array that claims billions of elements", "ddffffffff01"],
    ["a map that claims billions of entries", "dfffffffff01"],
    ["bytes after the end", "9001"],
    ["endless nesting", "91".repeat(100_000)],
  ])("refuses %s", (_, data) => expect(() => decodeMessagePack(bytes(data), listType(numberType))).toThrow(ValueError));

  test("keeps earlier results intact", () => {
    const first = encodeMessagePack(stringValue("a"), stringType);
    encodeMessagePack(stringValue("b".repeat(100_000)), stringType);
    expect(hex(first)).toBe("a161");
  });
});

describe("JSON", () => {
  test.each([
    ["long numbers", '[12345678901234567891,0.12345678901234567891,"1.5e3 \\" 7",-2]', undefined],
    ["exponents, in full", "[1e21,1E-7]", "[1000000000000000000000,0.0000001]"],
    ["characters that matter in HTML", '"<&>\u2028"', '"\\u003c\\u0026\\u003e\\u2028"'],
    ["keys that look like numbers", '{"10":1,"9":2}', undefined],
    ["__proto__", '{"__proto__":12345678901234567891}', undefined],
  ])("rewrites %s", (_, text, expected) => expect(stringifyJson(parseJson(text))).toBe(expected ?? text));

  test("indents, and drops undefined members", () =>
    expect(stringifyJson({ b: [1, []], skipped: undefined, a: {} }, 2)).toBe(
      '{\n  "b": [\n    1,\n    []\n  ],\n  "a": {}\n}',
    ));

  test.each([
    ["a fault, by place", '{\n"secret" 1}', /^the text is not valid JSON \(line 2, column 10\)$/],
    ["a fault, without quoting it", "hunter2", /^the text is not valid JSON$/],
    ["a byte order mark", "\ufeff{}", /byte order mark/],
    ["an absurd exponent", "1e999999999", /too large/],
    ["deep text", `${"[".repeat(100_000)}${"]".repeat(100_000)}`, /at most 1200 levels/],
    ["a deep value", `${"[".repeat(600)}${"]".repeat(600)}`, /at most 512 levels/],
  ])("refuses %s", (_, text, message) => expect(() => impliedValue(parseJson(text))).toThrow(message));

  test("the deepest value passes through every codec", () => {
    const value = impliedValue(parseJson(`${'{"a":'.repeat(512)}1${"}".repeat(512)}`));
    expect(identical(decodeJson(encodeJson(value, dynamicType), dynamicType), value)).toBe(true);
    expect(identical(decodeMessagePack(encodeMessagePack(value, dynamicType), dynamicType), value)).toBe(true);
    expect(identical(unpack(pack(value)), value)).toBe(true);
  });

  const type = objectType(Object.entries({ name: stringType, ports: mapType(numberType) }));

  test("reads a missing attribute as null", () =>
    expect(toNative(decodeJson('{"name":7}', type))).toEqual({ name: "7", ports: null }));

  test("refuses an attribute that the type lacks", () =>
    expect(() => decodeJson('{"other":1}', type)).toThrow(/"other"/));

  test("says where data does not fit", () =>
    expect(() => decodeJson('{"ports":{"web":[]}}', type)).toThrow(
      expect.objectContaining({ path: [{ attribute: "ports" }, { key: "web" }] }),
    ));

  test.each([
    ["an unknown", unknownValue(stringType)],
    ["infinity", number("Inf")],
  ])("cannot write %s", (_, value) => expect(() => encodeJson(value)).toThrow(ValueError));
});
