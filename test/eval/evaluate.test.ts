import { describe, expect, test } from "vitest";
import { evaluate, evaluateAs } from "../../src/eval/evaluate.js";
import { callsIn, traversalsIn } from "../../src/eval/references.js";
import { constantScope, withNames } from "../../src/eval/scope.js";
import { textOf } from "../../src/syntax/source.js";
import { withMarks } from "../../src/values/marks.js";
import { fromNative, toNative } from "../../src/values/native.js";
import { numberType } from "../../src/values/type.js";
import { deepMarks, EPHEMERAL } from "../../src/values/value.js";
import { mistakesIn, parse, run, scope } from "./context.js";

const mistakes = (text: string) => mistakesIn(() => run(text));

describe("a mistake is named and placed", () => {
  test.each([
    ["local.tags.Teem", ".Teem", 'Did you mean "Team"?'],
    ["local.users.name", ".name", "[*].name"],
    ["local.zones[3]", "[3]", "indexes from 0 to 2"],
    ["local.services.web.health.path", ".path", "is null"],
    ['1 + "x"', '"x"', "a number is required"],
    ['"a${[1]}"', "[1]", "a string is required, but this is a tuple"],
    ["upper([])", "[]", "of upper()"],
    ["upper()", "upper()", "takes 1 argument, but has 0"],
    ['uper("a")', "uper", 'Did you mean "upper"?'],
    ["{ for u in local.users : u.team => u }", "u.team", 'the key "data"'],
    ["true ? { a = [1] } : { a = 1 }", "true ? { a = [1] } : { a = 1 }", "at a the true result is a tuple"],
  ])("%s", (text, place, detail) => {
    const [first] = mistakes(text);
    expect(textOf(first.range)).toBe(place);
    expect(first.detail).toContain(detail);
  });

  test("together with its neighbours", () =>
    expect(mistakes("[local.tags.a, upper(local.tags.b), -true]")).toHaveLength(3));

  test("once, however often a loop meets it", () => expect(mistakes("[for z in range(500) : z.name]")).toHaveLength(1));

  test("when a value has the wrong type for its place", () =>
    expect(mistakesIn(() => evaluateAs(parse("[]"), scope, numberType, "count"))[0].summary).toBe(
      "Invalid value for count",
    ));

  test.each(["var.a", 'upper("a")'])("where only constants are allowed: %s", (text) =>
    expect(mistakesIn(() => evaluate(parse(text), constantScope()))[0].detail).toContain("must be a constant"),
  );
});

describe("no message reveals a sensitive value", () => {
  test.each([
    "local.tags[local.secret]",
    "{ (local.secret) = 1 }.hunter",
    "{ for k in [1, 2] : local.secret => k }",
    '{ for k in sensitive(["hunter2", "hunter2"]) : k => 1 }',
    '[for k in sensitive(["hunter2"]) : local.tags[k]]',
    '[for k in sensitive(["hunter2"]) : cidrhost(k, 1)]',
    "cidrhost(local.secret, 1)",
    "tonumber(local.secret)",
    "file(local.secret)",
    "local.secret + 1",
    "true ? { (local.secret) = [], b = 1 } : {}",
    "transpose({ (local.secret) = 1 })",
  ])("%s", (text) => {
    const found = mistakes(text);
    expect(found).not.toEqual([]);
    expect(found.map(({ summary, detail }) => summary + detail).join()).not.toContain("hunter2");
  });
});

test.each([
  '"a${e}"',
  "e + 1",
  "[1, 2][e]",
  "e > 0 ? 1 : 2",
  "[for x in [1] : x if x == e]",
  "abs(e)",
  "{ (e) = 1 }",
  "e[*]",
])("the ephemeral mark passes through %s", (text) => {
  const names = new Map([["e", withMarks(fromNative(1), EPHEMERAL)]]);
  expect(deepMarks(evaluate(parse(text), withNames(scope, names)))).toBe(EPHEMERAL);
});

describe("large input", () => {
  const one = parse("1");
  const nest = (count: number, wrap) => Array.from({ length: count }).reduce(wrap, one);

  test("a long chain of operators is evaluated and searched", () => {
    const chain = nest(50_000, (left) => ({ kind: "binary", operator: "+", left, right: one, range: one.range }));
    expect(toNative(evaluate(chain, scope))).toBe(50_001);
    expect(traversalsIn(chain)).toEqual([]);
  });

  test("deep nesting is refused", () => {
    const call = parse("try(1)");
    const deep = nest(50_000, (inner) => ({ ...call, name: "abs", arguments: [inner] }));
    expect(mistakesIn(() => evaluate(deep, scope))[0].summary).toBe("Expression nested too deeply");
  });

  test("the deepest values unify and convert", () => {
    const deep = (leaf: string) => `jsondecode("${"[".repeat(500)}${leaf}${"]".repeat(500)}")`;
    expect(toNative(run(`flatten(true ? ${deep("1")} : ${deep("2,3")})`))).toEqual([1]);
  });

  test("a splat of an unchanged collection is computed once", () => {
    const splat = parse("local.users[*].name");
    expect(evaluate(splat, scope)).toBe(evaluate(splat, scope));
  });

  test("a splat follows a collection that changes", () => {
    const splat = parse("items[*].a");
    const over = (a: number) => toNative(evaluate(splat, withNames(scope, new Map([["items", fromNative([{ a }])]]))));
    expect([over(1), over(2)]).toEqual([[1], [2]]);
  });
});

describe("references", () => {
  test.each([
    ["a.b[c.d] + e[*].f[g]", ["a.b", "c.d", "e", "g"]],
    ["[for x in x : x.a if y]", ["x", "y"]],
    ["{ for k, v in m : k => [for w in v : w + z] }", ["m", "z"]],
    ['{ a = 1, (b) = "%{ for i in c }${i}${d}%{ endfor }" }', ["b", "c", "d"]],
  ])("in %s", (text, expected) =>
    expect(traversalsIn(parse(text)).map(({ range }) => textOf(range))).toEqual(expected),
  );

  test("to functions", () =>
    expect(callsIn(parse("f(g(1), [p::q::h()])")).map(({ name }) => name)).toEqual(["f", "g", "p::q::h"]));
});
