import { existsSync } from "node:fs";
import { expect, test } from "vitest";
import { InstanceAllowance } from "../../src/engine/modules/instance-allowance.js";
import { Folder, ProcessFolder } from "../support/cli.js";
import { APPLY, exportedIds, unwrapped } from "./project.js";

const lines = (count: number, line: (index: number) => string) =>
  Array.from({ length: count }, (_, index) => `${line(index)}\n`).join("");

const output = (value: string) => ({ "main.tf": `output "o" { value = ${value} }` });

/** Locals of which each is made of the one before. */
const steps = (count: number, first: string, next: (before: string) => string) => ({
  "locals.tf": `locals {\na0 = ${first}\n${lines(count, (index) => `a${index + 1} = ${next(`local.a${index}`)}`)}}\n`,
});

const data = (body: string) => `resource "terraform_data" "a" {\n${body}\n}\n`;

const calling = (source: string) => lines(2, (index) => `module "m${index}" { source = "${source}" }`);
const fanningModules = Object.fromEntries(
  Array.from({ length: 30 }, (_, level) => [`m${level}/main.tf`, level < 29 ? calling(`../m${level + 1}`) : ""]),
);

test.each([
  ["a huge count", { "main.tf": 'resource "terraform_data" "a" { count = 1e9 }' }, /at most 1000000 instances/],
  ["a value that keeps doubling", steps(60, "1", (half) => `[${half}, ${half}]`), /at most 100000000 others/],
  [
    "a list that keeps growing",
    steps(9, "tolist([1])", (part) => `concat(${Array(26).fill(part).join(", ")})`),
    /at most 5000000 values/,
  ],
  ["a value that keeps deepening", steps(600, "1", (inner) => `[${inner}]`), /at most 512 levels/],
  ["modules that keep doubling", { "main.tf": calling("./m0"), ...fanningModules }, /at most 50000/],
  [
    "a count within a count",
    { "main.tf": 'module "m" {\nsource = "./m"\ncount = 100\n}', "m/main.tf": data("count = 300000") },
    /m\/main\.tf line 2.*at most 200000 instances/,
  ],
  [
    "a value that explodes in an output",
    { ...steps(20, "1", (half) => `[${half}, ${half}]`), ...output("local.a20") },
    /main\.tf line 1.*at most 1000000 values/,
  ],
  [
    "a long argument",
    { "main.tf": data('input = [for i in range(70) : format("%1000000s", "")]') },
    /line 2.*at most 1000000 values/,
  ],
  [
    "a variable file of too many values",
    { "main.tf": 'variable "v" {}', "terraform.tfvars.json": `{"v":\n[${"[],".repeat(1_700_000)}1]}` },
    /at most 5000000 values.*terraform\.tfvars\.json:2/,
  ],
  ["an infinite output", output("[pow(10, 1e9)]"), /Infinite number.*main\.tf line 1/],
  ["an infinite argument", { "main.tf": 'resource "terraform_data" "a" { input = { a = 1 / 0 } }' }, /Infinite number/],
  ["a flood of errors", { "main.tf": lines(1000, (n) => `output "o${n}" { value = local.a }`) }, /and 800 more errors/],
])("%s is refused, and nothing changes", async (_, files, message) => {
  const folder = new ProcessFolder(files);
  const { status, stderr } = await folder.run(APPLY);
  expect([status, unwrapped(stderr)]).toEqual([1, expect.stringMatching(message)]);
  expect(existsSync(folder.path("terraform.tfstate"))).toBe(false);
});

test("what the state has does not count towards the limit on instances", () => {
  const allowance = new InstanceAllowance(Array(300_000).fill({ address: { module: [{ name: "m" }] } }));
  for (let block = 0; block < 800; block++) allowance.take(1000, undefined);
  expect(() => allowance.take(1, undefined)).toThrow(/at most 200000 instances/);
});

test("an error in a file that is too large to search shows none of it", async () => {
  const folder = new Folder({
    "main.tf": 'variable "n" { type = number }\nvariable "key" { sensitive = true }',
    "terraform.tfvars.json": `{"key": "hunter2", "n": "one"${" ".repeat(5_000_000)}}`,
  });
  const { output } = await folder.run("plan");
  expect(output).toContain("terraform.tfvars.json line 1");
  expect(output).not.toContain("hunter2");
});

test("an argument may hold a file of 30 MB in base64", async () => {
  const folder = new Folder({ "main.tf": data('input = filebase64("big")'), big: "x".repeat(30e6) });
  await folder.succeed("validate");
});

const SMALL_HEAP = { environment: { NODE_OPTIONS: "--max-old-space-size=100" } };

test("a variable file that fits the heap, but leaves no room to record it, ends in a diagnostic", async () => {
  const row = '{"name":"web","zone":"a","size":1,"tags":{"env":"prod","team":"web"}}';
  const rows = `{"rows":[${Array(250_000).fill(row)}]}`;
  const folder = new ProcessFolder({ "main.tf": 'variable "rows" {}', "terraform.tfvars.json": rows });
  const { status, stderr } = await folder.run("plan", SMALL_HEAP);
  expect([status, unwrapped(stderr)]).toEqual([1, expect.stringMatching(/Not enough memory.*variable "rows"/)]);
});

test("the heap's size is told rightly where its young generation is small, as in a small container", async () => {
  const local = (n: number) => `a${n} = upper(join("${n}", [for i in range(8) : format("%1000000s", "a")]))`;
  const folder = new ProcessFolder({ "main.tf": `locals {\n${lines(40, local)}}` });
  const environment = { NODE_OPTIONS: "--max-old-space-size=100 --max-semi-space-size=1" };
  expect(unwrapped((await folder.run("plan", { environment })).stderr)).toContain("heap of 100 MiB");
});

test("locals that fill the heap together end in a diagnostic, which try does not swallow", async () => {
  const local = (n: number) => `a${n} = try(upper(join("${n}", [for i in range(8) : format("%1000000s", "a")])), "")`;
  const folder = new ProcessFolder({ "main.tf": `locals {\n${lines(40, local)}}` });
  const { status, stderr } = await folder.run("plan", SMALL_HEAP);
  expect([status, unwrapped(stderr)]).toEqual([1, expect.stringMatching(/main\.tf line.*max-old-space-size=200/)]);
  expect(stderr.match(/Not enough memory/g)?.length).toBeLessThan(20);
});

test("an apply that fills the heap stops in good order, and a resume with more room finishes it", async () => {
  const local = (n: number) =>
    `a${n} = upper(join(terraform_data.a.id, [for i in range(8) : format("%1000000s", "a")]))`;
  const last = `resource "terraform_data" "last" { input = length([${lines(14, (n) => `local.a${n},`)}]) }`;
  const folder = new ProcessFolder({ "main.tf": `${data("")}locals {\n${lines(14, local)}}\n${last}` });
  const { status, stderr } = await folder.run(APPLY, SMALL_HEAP);
  expect([status, stderr]).toEqual([1, expect.stringContaining("Not enough memory")]);
  expect(exportedIds(folder)).toHaveLength(1);
  await folder.succeed("resume -auto-approve");
  expect(exportedIds(folder)).toHaveLength(2);
});
