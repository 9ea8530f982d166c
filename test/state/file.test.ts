import { readFileSync } from "node:fs";
import fc from "fast-check";
import { expect, test } from "vitest";
import { differences, stateDigest } from "../../src/state/difference.js";
import { parseStateFile } from "../../src/state/file-reader.js";
import { formatStateFile } from "../../src/state/file-writer.js";
import { decodeState, encodeState } from "../../src/state/snapshot.js";
import type { State } from "../../src/state/state.js";

/** Terraform's `state pull` gives this file back unchanged. */
const FILE = readFileSync(new URL("fixtures/everything.json", import.meta.url), "utf8");

const parse = (text: string) => parseStateFile(text, "old.tfstate");

test.each([
  ["as Terraform wrote it", FILE],
  ["with a byte order mark", `\ufeff${FILE}`],
  ["with CRLF", FILE.replaceAll("\n", "\r\n")],
  ["on one line", FILE.replace(/\n */g, "")],
])("a file %s is written as Terraform writes it", (_, text) => {
  expect(formatStateFile(parse(text))).toBe(FILE);
});

test("the order of the objects in memory does not show", () => {
  const state = parse(FILE);
  state.objects = new Map([...state.objects].reverse());
  expect([formatStateFile(state), stateDigest(state)]).toEqual([FILE, stateDigest(parse(FILE))]);
});

test("in memory a public provider has Terraform's host", () => {
  expect(parse(FILE).objects.get("null_resource.old")?.provider.source).toBe("registry.terraform.io/hashicorp/null");
});

test.each([
  ["format 3", '{"version": 3, "modules": []}', /version 3 is not supported.*0\.13/],
  ["a newer format", '{"version": 5}', /version 5 is not supported/],
  ["OpenTofu's encryption", '{"serial": 1, "encrypted_data": "AA=="}', /Encrypted/],
  ["a cut", FILE.slice(0, 500), /old\.tfstate is not usable.*JSON/],
  ["UTF-16", Buffer.from(`\ufeff${FILE}`, "utf16le").toString(), /UTF-16/],
  ["another kind of JSON", '{"format_version": "1.0"}', /not a state file/],
  ["a list", "[]", /must be an object/],
  ["an instance twice", FILE.replace('"index_key": 10', '"index_key": 2'), /sim_named\.a\[2\] appears twice/],
  ["a resource with no type", FILE.replace('"sim_named"', '""'), /"type" must be a name/],
  ["an unknown status", FILE.replace('"tainted"', '"odd"'), /sim_named\.a.*"status"/],
  ["a provider of Terraform 0.12", FILE.replace(/"provider\[.*"/, '"provider.sim"'), /before Terraform 0\.13/],
  ["an output that does not fit its type", FILE.replace('"set"', '"map"'), /output "big"/],
])("a file with %s is refused by name", (_, text, message) => {
  expect(() => parse(text)).toThrow(message);
});

test("differences lead from any state to any other, and digests and snapshots agree", () => {
  const whole = parse(FILE);
  const objects = [...whole.objects.values()];
  const variants = objects.flatMap((object) => [object, { ...object, tainted: !object.tainted }]);
  const states = fc
    .tuple(fc.shuffledSubarray(variants), fc.subarray(objects), fc.boolean())
    .map(([stored, doubted, isBare]) => {
      const state = whole.copy();
      state.objects.clear();
      for (const object of stored) state.apply({ kind: "put", object });
      for (const object of doubted)
        state.apply({ kind: "doubt", doubt: { ...object, action: "update", run: "r", time: 1 } });
      if (isBare) Object.assign(state, { outputs: new Map(), checks: [] });
      return state;
    });
  const property = fc.property(states, states, (from: State, to: State) => {
    const effects = differences(from, to);
    expect(effects.length === 0).toBe(stateDigest(from) === stateDigest(to));
    const result = from.copy();
    for (const effect of effects) result.apply(effect);
    expect(formatStateFile(result)).toBe(formatStateFile(to));
    expect(stateDigest(decodeState(encodeState(result)))).toBe(stateDigest(to));
  });
  fc.assert(property, { seed: 1, numRuns: 60 });
});
