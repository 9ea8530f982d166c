import fc from "fast-check";
import { expect, test } from "vitest";
import { UNKNOWN_KEY } from "../../src/config/address.js";
import {
  declarationIdOf,
  formatNode,
  isDoubtNode,
  type NodeId,
  parseNode,
  withoutDoubt,
} from "../../src/records/node-id.js";

const name = fc.constantFrom("a", "web-1", "größe", "module", "data", "var", "provider", "old");
const misleading = fc.constantFrom(
  " (old)",
  " (doubt)",
  " (deposed 1)",
  " (all)",
  '"]',
  "\\",
  "$",
  "%",
  "{",
  ".",
  "\n",
);
const text = fc.array(fc.oneof(misleading, fc.string({ unit: "binary" }))).map((parts) => parts.join(""));
const key = fc.oneof(fc.constant(undefined), fc.constant<typeof UNKNOWN_KEY>(UNKNOWN_KEY), fc.nat(), text);
const step = fc.record({ name, key });
const module = fc.array(step, { maxLength: 3 });
const blockParts = {
  module,
  mode: fc.constantFrom("managed", "data", "ephemeral"),
  type: fc.constantFrom("aws_instance", "modules", "provider", "local_file"),
  name,
};
const block = fc.record(blockParts);
const address = fc.record({ ...blockParts, key });
const deposed = fc.constantFrom(undefined, "00c0ffee");
const provider = fc.record({
  module: fc.array(name, { maxLength: 2 }),
  source: fc.constantFrom("registry.terraform.io/hashicorp/aws", "example.com:8443/module/a"),
  alias: fc.option(name, { nil: undefined }),
});
const occasion = fc.record({
  event: fc.constantFrom("before_create", "after_destroy", "invoke"),
  caller: fc.record({ address, deposed }),
  ordinal: fc.constantFrom(undefined, 2),
});
const action = fc.record({ ...blockParts, mode: fc.constant("action"), key });
const kind = fc.constantFrom;
const nodeId: fc.Arbitrary<NodeId> = fc.oneof(
  fc.record({ kind: kind("object", "doubt"), address, deposed }),
  fc.record({ kind: kind("object", "doubt"), address: action, occasion }),
  fc.record({ kind: kind("old"), address }),
  fc.record({ kind: kind("expand", "all", "close", "actions"), block }),
  fc.record({ kind: kind("variable", "validation", "local", "output", "check"), module, name }),
  fc.record({ kind: kind("call", "contents"), module: fc.array(step, { minLength: 1, maxLength: 3 }) }),
  fc.record({ kind: kind("provider", "providerClose"), provider }),
  fc.record({
    kind: kind("group"),
    block,
    operation: fc.constantFrom("write", "delete", "drop", "hold"),
    index: fc.nat(),
    side: fc.constantFrom("start", "end"),
  }),
  fc.record({ kind: kind("beforeChecks") }),
);

test("a node's text reads back as the node, whatever its keys hold", () => {
  fc.assert(
    fc.property(nodeId, (id) => {
      const written = formatNode(id);
      expect(parseNode(written)).toEqual(id);
      expect(isDoubtNode(written)).toBe(id.kind === "doubt");
      expect(withoutDoubt(written)).toBe(id.kind === "doubt" ? formatNode({ ...id, kind: "object" }) : written);
    }),
    { numRuns: 2000 },
  );
});

test.each([
  ['module.m["x"].a.b[0]', "object", "module.m.a.b"],
  ['a.b["k (old)"]', "object", "a.b"],
  ["module.m[*].data.a.b[*]", "object", "module.m.data.a.b"],
  ["a.b (deposed 00c0ffee)", "object", "a.b"],
  ["a.b[1] (old)", "old", "a.b"],
  ["a.b (deposed 00c0ffee) (doubt)", "doubt", "a.b"],
  ["a.b (expand)", "expand", "a.b"],
  ["module.m.a.b (all)", "all", "module.m.a.b"],
  ["ephemeral.a.b (close)", "close", "ephemeral.a.b"],
  ["module.m.var.a", "variable", "module.m.var.a"],
  ["var.a (validation)", "validation", "var.a (validation)"],
  ["module.m[0].local.a", "local", "module.m.local.a"],
  ["output.a", "output", "output.a"],
  ["check.a", "check", "check.a"],
  ["module.m.module.n", "call", "module.m.module.n"],
  ["module.a[0] (old)", "old", "module.a"],
  ["module.m.module.a (expand)", "expand", "module.m.module.a"],
  ["module.a (deposed 00c0ffee)", "object", "module.a"],
  ["module.m (all)", "contents", "module.m (all)"],
  ['module.m.provider["h/n/t"].east', "provider", 'module.m.provider["h/n/t"].east'],
  ['provider["h/n/t"] (close)', "providerClose", 'provider["h/n/t"]'],
  ["a.b (deletes 3) start", "group", "a.b"],
  ["(before checks)", "beforeChecks", undefined],
])("journals hold %s for a node of the kind %s", (stored, expected, declaration) => {
  const id = parseNode(stored);
  expect([id.kind, formatNode(id), declarationIdOf(id)]).toEqual([expected, stored, declaration]);
});
