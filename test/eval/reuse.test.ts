import { mkdtempSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { evaluate } from "../../src/eval/evaluate.js";
import { builtInFunctions } from "../../src/eval/functions/library.js";
import { KeptWork } from "../../src/eval/kept-work.js";
import { constantScope, type Scope, withNames } from "../../src/eval/scope.js";
import { diagnosticsOf } from "../../src/syntax/diagnostic.js";
import type { Expression } from "../../src/syntax/tree.js";
import { numberValue, unknownValue, withMembers } from "../../src/values/construct.js";
import { spentSoFar } from "../../src/values/meter.js";
import { pack } from "../../src/values/packed.js";
import type { Value } from "../../src/values/value.js";
import { Folder } from "../support/cli.js";
import { parse } from "./context.js";

const directory = mkdtempSync(join(tmpdir(), "cairn-reuse-"));
const plain = constantScope(builtInFunctions({ directory, now: () => 0, pure: false }));
const constant = (text: string): Value => evaluate(parse(text), plain);

const MAP = '{ for n in range(300) : "k${n}" => { id = n } }';
writeFileSync(join(directory, "m.json"), JSON.stringify(Array.from({ length: 300 }, (_, id) => ({ id }))));
const m = constant(MAP);

const scopeOf = (i: number, more: Partial<Scope>, map = m): Scope =>
  withNames({ ...plain, ...more }, new Map(Object.entries({ i: numberValue(i), m: map })));

const SHARED = [
  "m[keys(m)[i]]",
  "values(m)[i].id",
  "sort(keys(m))[i]",
  "tolist(values(m)[*].id)[i]",
  "flatten([values(m), [m.k1]])[i]",
  'lookup(merge(m, { extra = 1 }), "k${i}")',
  "element([for k, v in m : upper(k) if v.id >= 0], i)",
  'index(keys(m), "k${i}")',
  'contains(toset(keys(m)), "k${i * 100}")',
  "keys([m, m][i % 2])[i]",
  "length(i % 2 == 0 ? m : {})",
  "[for j in range(3) : keys(m)[i + j]]",
  "try(keys(m)[i], null)",
  'jsondecode(file("m.json"))[i].id',
];

test.each(SHARED)("%s builds nothing large for later instances", (text) => {
  const [expression, more] = [parse(text), { keptWork: new KeptWork(), fileView: {} }];
  for (let i = 0; i < 12; i++) evaluate(expression, scopeOf(i, more));
  const before = spentSoFar();
  for (let i = 12; i < 22; i++) evaluate(expression, scopeOf(i, more));
  expect(spentSoFar() - before).toBeLessThan(300);
});

function outcome(expression: Expression, scope: Scope): unknown {
  try {
    return pack(evaluate(expression, scope));
  } catch (caught) {
    return diagnosticsOf(caught);
  }
}

test("values, marks and mistakes are those of a fresh evaluation, however the inputs change", () => {
  const maps = [
    m,
    { ...m, marks: 1 },
    constant(`merge(${MAP}, { k1 = { id = sensitive(1) } })`),
    constant(`tomap(${MAP})`),
    constant(`merge(${MAP}, { k2 = "no object" })`),
    constant("{}"),
  ];
  const texts = [
    ...SHARED,
    "[for v in m : v.id + i][0]",
    "values(m)[*].id[*]",
    "[m, m][*][keys(m)[i]]",
    "jsonencode(m)",
  ];
  const runs = fc.array(fc.tuple(fc.nat(2), fc.constantFrom(...maps), fc.integer({ min: 1, max: 4 })), {
    maxLength: 6,
  });
  fc.assert(
    fc.property(fc.constantFrom(...texts), runs, (text, inputs) => {
      const [expression, more] = [parse(text), { keptWork: new KeptWork(), fileView: {} }];
      for (const [i, map, times] of inputs) {
        const fresh = outcome(expression, scopeOf(i, {}, map));
        for (let turn = 0; turn < times; turn++) expect(outcome(expression, scopeOf(i, more, map))).toEqual(fresh);
      }
    }),
    { seed: 7, numRuns: 80 },
  );
});

/** Expressions that give a map like `m`, with loops that hide the names `m` and `i`. */
const { map: mapExpressions } = fc.letrec<{ map: string }>((tie) => {
  const one = (form: (map: string) => string) => tie("map").map(form);
  const two = (form: (a: string, b: string) => string) => fc.tuple(tie("map"), tie("map")).map(([a, b]) => form(a, b));
  return {
    map: fc.oneof(
      { maxDepth: 3 },
      fc.constant("m"),
      one((a) => `merge(${a}, { k1 = { id = i } })`),
      one((a) => `{ for i, m in ${a} : i => m }`),
      one((a) => `{ for k, v in ${a} : k => { id = v.id + i } }`),
      one((a) => `jsondecode(jsonencode(${a}))`),
      one((a) => `sensitive(${a})`),
      one((a) => `nonsensitive(${a})`),
      one((a) => `[for i in [i, 1, 1, 2] : ${a}][i]`),
      one((a) => `jsondecode(templatestring(text, { m = ${a}, i = i }))`),
      two((a, b) => `[for m in [m, m, m, ${a}] : ${b}][3]`),
      two((a, b) => `try(${a}, ${b})`),
      two((a, b) => `(can(${a}) && i > 0 ? ${b} : m)`),
    ),
  };
});

test("so are those of any expression, with hidden names, unknown values and templates", () => {
  const small = constant(MAP.replace("300", "70"));
  const changed = (id: Value): Value =>
    "entries" in small
      ? withMembers(small, (row) =>
          row === small.entries.get("k2") && "entries" in row ? withMembers(row, () => id) : row,
        )
      : small;
  const ids = [unknownValue(), constant("sensitive(2)"), constant('"no number"'), numberValue(-2)];
  const maps = [small, { ...small, marks: 1 }, unknownValue(small.type), ...ids.map(changed)];
  const names = new Map([["text", constant('"$${jsonencode(merge(m, { k3 = { id = i } }))}"')]]);
  const steps = fc.array(fc.tuple(fc.nat(1), fc.constantFrom(...maps)), { minLength: 3, maxLength: 4 });
  fc.assert(
    fc.property(mapExpressions, steps, (text, inputs) => {
      const [expression, more] = [parse(text), { keptWork: new KeptWork() }];
      for (const [i, map] of inputs) {
        const fresh = outcome(expression, withNames(scopeOf(i, {}, map), names));
        for (let turn = 0; turn < 3; turn++)
          expect(outcome(expression, withNames(scopeOf(i, more, map), names))).toEqual(fresh);
      }
    }),
    { seed: 7, numRuns: 40 },
  );
});

test("an impure function in a template is called each time", () => {
  writeFileSync(join(directory, "id.tftpl"), "${[for k in keys(m) : uuid()][0]}");
  const [expression, more] = [parse('templatefile("id.tftpl", { m = m })'), { keptWork: new KeptWork(), fileView: {} }];
  expect(new Set(Array.from({ length: 6 }, () => pack(evaluate(expression, scopeOf(0, more))))).size).toBe(6);
});

test("an impure function is called each time", () => {
  const [expression, more] = [parse("[for k in keys(m) : uuid()][0]"), { keptWork: new KeptWork() }];
  expect(new Set(Array.from({ length: 6 }, () => pack(evaluate(expression, scopeOf(0, more))))).size).toBe(6);
});

test("a file is read again for whatever may have waited for something else", () => {
  const [expression, keptWork, fileView] = [parse('upper(file("changing"))'), new KeptWork(), {}];
  writeFileSync(join(directory, "changing"), "old");
  for (let i = 0; i < 4; i++) evaluate(expression, scopeOf(i, { keptWork, fileView }));
  writeFileSync(join(directory, "changing"), "new");
  expect(evaluate(expression, scopeOf(0, { keptWork, fileView: {} }))).toMatchObject({ value: "NEW" });
});

test("instances get a provider function's answers, their own module's values and their own uuid", async () => {
  const folder = new Folder({
    "main.tf": `module "m" {
  source = "./m"
  count  = 2
  prefix = "m\${count.index}"
}
output "all" { value = flatten(module.m[*].all) }`,
    "m/main.tf": `terraform {
  required_providers { terraform = { source = "terraform.io/builtin/terraform" } }
}
variable "prefix" {}
resource "terraform_data" "a" {
  count = 5
  input = {
    name = [for n in range(100) : "\${var.prefix}-\${provider::terraform::encode_expr(n)}"][count.index]
    id   = [for n in range(100) : uuid()][0]
  }
}
output "all" { value = terraform_data.a[*].output }`,
  });
  await folder.succeed("apply -auto-approve");
  const all: { name: string; id: string }[] = JSON.parse(await folder.succeed("output -json all"));
  expect(all.map(({ name }) => name).join(" ")).toBe("m0-0 m0-1 m0-2 m0-3 m0-4 m1-0 m1-1 m1-2 m1-3 m1-4");
  expect(new Set(all.map(({ id }) => id)).size).toBe(10);
});
