import { existsSync } from "node:fs";
import { expect, test } from "vitest";
import { ProcessFolder } from "../support/cli.js";
import { APPLY, unwrapped } from "./project.js";

const lines = (count: number, line: (index: number) => string) =>
  Array.from({ length: count }, (_, index) => `${line(index)}\n`).join("");

const output = (value: string) => ({ "main.tf": `output "o" { value = ${value} }` });

/** Locals of which each is made of the one before. */
const steps = (count: number, first: string, next: (before: string) => string) => ({
  "locals.tf": `locals {\na0 = ${first}\n${lines(count, (index) => `a${index + 1} = ${next(`local.a${index}`)}`)}}\n`,
});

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
  ["an infinite output", output("[pow(10, 1e9)]"), /Infinite number.*main\.tf line 1/],
  ["an infinite argument", { "main.tf": 'resource "terraform_data" "a" { input = { a = 1 / 0 } }' }, /Infinite number/],
  ["a flood of errors", { "main.tf": lines(1000, (n) => `output "o${n}" { value = local.a }`) }, /and 800 more errors/],
])("%s is refused, and nothing changes", async (_, files, message) => {
  const folder = new ProcessFolder(files);
  const { status, stderr } = await folder.run(APPLY);
  expect([status, unwrapped(stderr)]).toEqual([1, expect.stringMatching(message)]);
  expect(existsSync(folder.path("terraform.tfstate"))).toBe(false);
});
