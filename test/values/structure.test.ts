import fc from "fast-check";
import { describe, expect, test } from "vitest";
import {
  listValue,
  nullValue,
  numberValue,
  objectValue,
  setValue,
  stringValue,
  unknownValue,
  unmarkDeep,
} from "../../src/values/construct.js";
import { convert } from "../../src/values/convert.js";
import { displayValue } from "../../src/values/display.js";
import { equals } from "../../src/values/equality.js";
import { identical } from "../../src/values/identical.js";
import { markPaths, nullMarked, pathsMarked, withMarks } from "../../src/values/marks.js";
import { fromNative, toNative, UNKNOWN } from "../../src/values/native.js";
import { formatPath, ValueError } from "../../src/values/path.js";
import { boolType, dynamicType, listType, mapType, objectType, setType, stringType } from "../../src/values/type.js";
import { conforms } from "../../src/values/type-text.js";
import { canConvert, unify } from "../../src/values/unify.js";
import { deepMarks, EPHEMERAL, isWhollyKnown, SENSITIVE } from "../../src/values/value.js";
import { changedPaths, transform, unknownAsNull, valueAt } from "../../src/values/walk.js";
import { settings, types, values } from "./arbitrary.js";

const anyValues = values({ unknown: true, marks: true });

describe("construction", () => {
  test("a set does not depend on the order or the repeats of its items", () =>
    fc.assert(
      fc.property(values(), (value) => {
        fc.pre(value.kind === "list");
        return identical(setValue(value.items), setValue([...value.items.toReversed(), ...value.items]));
      }),
      settings,
    ));

  test("a string is valid Unicode, composed", () =>
    expect(stringValue("n\u0303\ud800😀").value).toBe("\u00f1\ufffd😀"));

  test("a collection refuses elements of different types", () =>
    expect(() => listValue([stringValue("a"), numberValue(1)])).toThrow(ValueError));

  test("an object has the type of its members, whatever the hint", () =>
    expect(objectValue([["a", stringValue("x")]], objectType([["a", dynamicType]])).type).toEqual(
      objectType([["a", stringType]]),
    ));
});

describe("conversion", () => {
  test("gives the same value if the type fits", () =>
    fc.assert(
      fc.property(anyValues, (value) => convert(value, structuredClone(value.type)) === value),
      settings,
    ));

  test("gives the type asked for, or a ValueError", () =>
    fc.assert(
      fc.property(anyValues, types, (value, type) => {
        try {
          return conforms(convert(value, type).type, type) && canConvert(value.type, type);
        } catch (caught) {
          return caught instanceof ValueError;
        }
      }),
      settings,
    ));

  test("to a unified type is always possible", () =>
    fc.assert(
      fc.property(types, types, (a, b) => {
        const unified = unify([a, b]);
        return !unified || (canConvert(a, unified) && canConvert(b, unified));
      }),
      settings,
    ));
});

describe("marks", () => {
  test("can be taken off and put back by path", () =>
    fc.assert(
      fc.property(anyValues, (value) => {
        const plain = unmarkDeep(value);
        const restored = [SENSITIVE, EPHEMERAL].reduce(
          (all, mark) => markPaths(all, pathsMarked(value, mark), mark),
          plain,
        );
        expect(deepMarks(plain)).toBe(0);
        expect(restored).toEqual(value);
      }),
      settings,
    ));

  test("reach the result of a comparison", () =>
    fc.assert(
      fc.property(anyValues, anyValues, (a, b) => equals(a, b).marks === (deepMarks(a) | deepMarks(b))),
      settings,
    ));

  test("on a path that leads nowhere are ignored", () =>
    expect(
      deepMarks(markPaths(fromNative({ a: [1] }), [[{ attribute: "a" }, { key: 3 }], [{ attribute: "b" }]], SENSITIVE)),
    ).toBe(0));

  test("decide what nullMarked removes", () => {
    const value = nullMarked(markPaths(fromNative({ a: 1, b: 2 }), [[{ attribute: "a" }]], EPHEMERAL), EPHEMERAL);
    expect(toNative(value)).toEqual({ a: null, b: 2 });
    expect(pathsMarked(value, EPHEMERAL)).toEqual([[{ attribute: "a" }]]);
  });

  test("pass from a container to what valueAt finds", () =>
    expect(valueAt(withMarks(fromNative({ a: [7] }), SENSITIVE), [{ attribute: "a" }, { key: 0 }])).toEqual(
      withMarks(numberValue(7), SENSITIVE),
    ));
});

describe("walking", () => {
  test("unknownAsNull leaves no unknown", () =>
    fc.assert(
      fc.property(anyValues, (value) => isWhollyKnown(unknownAsNull(value))),
      settings,
    ));

  test("transform visits members first", () => {
    const visited = [];
    transform(fromNative({ a: [1] }), (value, path) => {
      visited.push(formatPath(path));
      return value;
    });
    expect(visited).toEqual(["a[0]", "a", ""]);
  });

  test.each([
    ["nothing", { a: [1, UNKNOWN] }, { a: [1, UNKNOWN] }, []],
    ["an element", { a: [1, 2] }, { a: [1, 3] }, ["a[1]"]],
    ["a length", { a: [1] }, { a: [1, 2] }, ["a"]],
    ["attributes that come and go", { a: 1 }, { b: 1 }, ["a", "b"]],
    ["a set as a whole", { a: new Set([1]) }, { a: new Set([2]) }, ["a"]],
  ])("changedPaths finds %s", (_, before, after, expected) =>
    expect(changedPaths(fromNative(before), fromNative(after)).map(formatPath)).toEqual(expected),
  );
});

describe("display", () => {
  const secret = withMarks(stringValue("hunter2"), SENSITIVE);

  test.each([
    ["an empty list", fromNative([], listType(stringType)), "tolist([])"],
    ["a set", fromNative(["b", "a"], setType(stringType)), 'toset([\n  "a",\n  "b",\n])'],
    ["nested values", fromNative({ a: [1], b: {} }), '{\n  "a" = [\n    1,\n  ]\n  "b" = {}\n}'],
    ["a typed null", nullValue(mapType(boolType)), "tomap(null) /* of bool */"],
    ["lines", stringValue("a\nEOT\n"), "<<EOT_\na\nEOT\n\nEOT_"],
    ["nested lines", fromNative(["a\nb"]), "[\n  <<-EOT\n  a\n  b\n  EOT,\n]"],
    ["control characters", stringValue("\x1b[2J\n"), '"\\x1b[2J\\n"'],
    ["an unknown", unknownValue(), "(known after apply)"],
    ["a sensitive member", listValue([secret]), "tolist([\n  (sensitive value),\n])"],
  ])("prints %s", (_, value, expected) => expect(displayValue(value)).toBe(expected));

  test("shows a sensitive value on request", () =>
    expect(displayValue(secret, { showSensitive: true })).toBe('"hunter2"'));
});
