import fc from "fast-check";
import { expect, test } from "vitest";
import { reachable } from "../../../src/graph/digraph.js";
import { defineProvider, openProject } from "../../../src/index.js";
import { objectKey } from "../../../src/state/object.js";
import { Folder } from "../../support/cli.js";
import { designs, filesOf, instancesOf } from "./designs.js";

const attributes = {
  id: { type: "string", computed: true },
  name: { type: "string", forcesReplacement: true },
  value: { type: "string" },
  status: { type: "string", computed: true },
} as const;

function cloudOf(files: Record<string, string>) {
  const objects = new Map();
  const reads: string[] = [];
  const lookups: string[] = [];
  const g_thing = {
    attributes,
    create: (wanted) => {
      const id = `thing-${objects.size}`;
      objects.set(id, { ...wanted, id, status: "ready" });
      return objects.get(id);
    },
    update: () => {},
    delete: () => {},
    read: ({ id }) => {
      reads.push(id);
      return objects.get(id) ?? null;
    },
  };
  const g_echo = {
    attributes: { ...attributes, name: { type: "string" } },
    read: ({ name, value }) => {
      lookups.push(`${name} ${value}`);
      return { id: name, status: value };
    },
  };
  const providers = { "example/g": defineProvider({ resources: { g_thing }, dataSources: { g_echo } }) };
  const { dir: directory, env: environment } = new Folder(files);
  return { objects, reads, lookups, project: openProject({ directory, environment, providers }) };
}

const edits = fc.array(fc.nat(), { minLength: 1, maxLength: 2 });
const drifts = fc.array(fc.tuple(fc.nat(), fc.constantFrom("gone", "value", "status")), { minLength: 1, maxLength: 4 });

const changesOf = (plan) =>
  new Map(plan.changes.flatMap((change) => (change.action === "no-op" ? [] : [[objectKey(change), change]])));

test("a minimal plan has the full plan's changes, and reads what they need and no more", { timeout: 600_000 }, () =>
  fc.assert(
    fc.asyncProperty(designs, edits, drifts, async (blocks, edited, drifted) => {
      const { objects, reads, lookups, project } = cloudOf(filesOf(blocks));
      const made = await project.apply({ variables: { edits: {} } });
      expect(made.diagnostics).toEqual([]);
      const stored = [...(await project.state()).objects].filter(([, { address }]) => address.mode === "managed");
      const addresses = new Map(stored.map(([key, object]) => [JSON.parse(object.attributes).id, key]));
      const instances = instancesOf(blocks);
      const names = [...instances.values()].map(({ name }) => name);
      const variables = { edits: Object.fromEntries(edited.map((at) => [names[at % names.length], "edited"])) };

      const compare = async () => {
        const full = await project.plan({ variables });
        reads.length = lookups.length = 0;
        const minimal = await project.plan({ variables, minimalRefresh: true });
        expect([full.diagnostics, minimal.diagnostics]).toEqual([[], []]);
        const [all, changes] = [changesOf(full.plan), changesOf(minimal.plan)];
        for (const [key, change] of changes) expect(change).toEqual(all.get(key));
        const read = reads.map((id) => addresses.get(id));
        // Each object is either read once, or listed.
        expect([...read, ...minimal.plan.unread].sort()).toEqual([...addresses.values()].sort());
        expect(new Set(lookups).size).toBe(lookups.length);
        const needs = reachable(changes.keys(), (key: string) => instances.get(key).needs);
        const needed = [...addresses.values()].filter((key) => needs.has(key));
        expect(read).toEqual(expect.arrayContaining(needed));
        const driftIn = ({ plan }) => plan.drift.map(objectKey);
        expect(driftIn(minimal)).toEqual(driftIn(full).filter((key) => read.includes(key)));
        return { full: full.plan, minimal: minimal.plan, read, needed };
      };

      const { full, minimal, read, needed } = await compare();
      expect(minimal.changes).toEqual(full.changes);
      expect(read.sort()).toEqual(needed.sort());

      const ids = [...objects.keys()];
      for (const [at, what] of ids.length ? drifted : []) {
        const id = ids[at % ids.length];
        if (what === "gone") objects.delete(id);
        else if (objects.has(id)) objects.set(id, { ...objects.get(id), [what]: "drifted" });
      }
      await compare();
    }),
    { seed: Number(process.env.SEED ?? 1), numRuns: Number(process.env.RUNS ?? 15) },
  ),
);
