import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { expect, onTestFinished } from "vitest";
import { loadConfiguration } from "../../src/config/load.js";
import { placeOf } from "../../src/syntax/source.js";

export function folderWith(files) {
  const directory = mkdtempSync(join(tmpdir(), "cairn-config-"));
  onTestFinished(() => rmSync(directory, { recursive: true }));
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(directory, name)), { recursive: true });
    writeFileSync(join(directory, name), content);
  }
  return directory;
}

export const load = (files, variables?) =>
  loadConfiguration(folderWith(files), { dataDirectory: ".terraform", variables });

export function loaded(files, variables?) {
  const { configuration, diagnostics } = load(files, variables);
  expect(diagnostics).toEqual([]);
  return configuration;
}

export const errorPlaces = (diagnostics) =>
  diagnostics.filter(({ severity }) => severity === "error").map(({ range }) => placeOf(range));
