import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { errorPlaces, load } from "./project.js";

const pairs = (items) => items.flatMap((item, index) => (index % 2 === 0 ? [[item, items[index + 1]]] : []));
const fixture = readFileSync(new URL("fixtures/mistakes.txt", import.meta.url), "utf8");

test.each(pairs(fixture.split(/^=== (.*)\n/m).slice(1)))("%s", (_title, script) => {
  const files = pairs(["main.tf", ...script.split(/^-- (.+) --\n/m)]);
  const marked = files.flatMap(([name, text]) =>
    text.split("\n").flatMap((line, index) => (line.endsWith("#!") ? [`${name}:${index + 1}`] : [])),
  );
  const { configuration, diagnostics } = load(Object.fromEntries(files));
  expect(new Set(errorPlaces(diagnostics))).toEqual(new Set(marked));
  expect(configuration === undefined).toBe(marked.length > 0);
});

const inResource = (content) => `resource "a_b" "c" {\n${content}\n}`;

test.each([
  ["cloud", "terraform {\ncloud {}\n}"],
  ["state_store", 'terraform {\nstate_store "a" {}\n}'],
  ["chef", inResource('provisioner "chef" {}')],
  ["destroyed_with", inResource("lifecycle { destroyed_with = [a_b.d.id] }")],
  ["destroyed_with", inResource("lifecycle { destroyed_with = [data.a_b.d] }")],
  ["calls itself", 'module "again" { source = "./" }'],
  ["not installed", 'module "remote" { source = "a/b/c" }'],
])("the refusal names %s", (name, text) => {
  const { configuration, diagnostics } = load({ "main.tf": text });
  expect(configuration).toBeUndefined();
  expect(diagnostics.map(({ summary }) => summary)).toEqual([expect.stringContaining(name)]);
});

test("a cloud block in a called module is ignored, with a warning", () => {
  const { configuration, diagnostics } = load({
    "main.tf": 'module "a" { source = "./a" }',
    "a/main.tf": "terraform {\ncloud {}\n}",
  });
  expect(configuration).toBeDefined();
  expect(diagnostics).toMatchObject([{ severity: "warning", summary: "Cloud block ignored" }]);
});

test("a wrong required_version is reported first, wherever it is", () => {
  const { diagnostics } = load({
    "main.tf": 'module "a" { source = "./a" }\nmodule "b" { source = "./b" }',
    "a/main.tf": "novelty {}",
    "b/main.tf": 'terraform { required_version = ">= 2" }',
  });
  expect(errorPlaces(diagnostics)).toEqual(["b/main.tf:1", "a/main.tf:1"]);
});

test.each([
  ["UTF-16", Buffer.from("\ufefflocals {}\n", "utf16le"), "main.tf:1"],
  ["UTF-16 without a mark", Buffer.from("locals {}\n", "utf16le"), "main.tf:1"],
  ["Latin-1", Buffer.from('# café\nlocals { a = "café" }\n', "latin1"), "main.tf:2"],
])("a file in %s is refused for its encoding", (_name, bytes, place) => {
  const { diagnostics } = load({ "main.tf": bytes });
  expect(errorPlaces(diagnostics)[0]).toBe(place);
  expect(diagnostics[0].detail).toContain("UTF-8");
});
