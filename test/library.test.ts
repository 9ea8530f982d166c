import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import * as library from "../src/index.js";

const page = readFileSync("docs/library.md", "utf8");
// Types leave no trace at run time, so they are read from the source.
const source = readFileSync("src/index.ts", "utf8");

const captures = (text: string, pattern: RegExp): string[] =>
  [...text.matchAll(pattern)].map((match) => match[1] ?? "");

/** The names in the first column of the page's first table under this heading. */
function namesUnder(heading: string): string[] {
  const [table = ""] = page.slice(page.indexOf(`\n## ${heading}\n`)).match(/(^\|.*\n)+/m) ?? [];
  return captures(table, /^\|([^|]*)/gm)
    .flatMap((cell) => captures(cell, /`(\w+)[^`]*`/g))
    .sort();
}

test("the library exports what its page lists", () => {
  const declared = captures(source, /^export (?:type|interface|function|class|const) (\w+)/gm);
  const passedOn = captures(source, /^export (?:type )?\{([^}]*)\}/gm).flatMap((list) =>
    captures(list, /(\w+)\s*(?:,|$)/g),
  );
  expect([...declared, ...passedOn].sort()).toEqual(namesUnder("Exports"));
  expect(namesUnder("Exports")).toEqual(expect.arrayContaining(Object.keys(library)));
});

test("a project has the members that the page lists", () => {
  expect(Object.keys(library.openProject({ directory: "." })).sort()).toEqual(namesUnder("A project"));
});

test("a run takes the options that the page lists", () => {
  const options = captures(source, /^export interface \w+Options\b([^}]*)\}/gm).flatMap((declaration) => [
    ...captures(declaration, /Pick<([^>]*)>/g).flatMap((picked) => captures(picked, /"(\w+)"/g)),
    ...captures(declaration, /readonly (\w+)/g),
  ]);
  expect(options.sort()).toEqual(namesUnder("Options of a run"));
});
