import { describe, expect, test } from "vitest";
import { formatProvider } from "../../src/config/address-text.js";
import { loadSnapshot } from "../../src/config/load.js";
import { providerBlockAt, requiredProviders, resolveProvider } from "../../src/config/provider-resolution.js";
import { parseRuleFile } from "../../src/config/rule-file.js";
import { allModules, moduleAt } from "../../src/config/tree.js";
import { textOf } from "../../src/syntax/source.js";
import { stringValue } from "../../src/values/construct.js";
import { toNative } from "../../src/values/native.js";
import { formatPath } from "../../src/values/path.js";
import { errorPlaces, load, loaded } from "./project.js";

const written = ({ attributes }) =>
  Object.fromEntries([...attributes].map(([name, { expression }]) => [name, textOf(expression.range)]));

test("a folder with only leftovers is an empty configuration", () => {
  const { root } = loaded({ ".#main.tf": "?", "main.tf~": "?", "#main.tf#": "?", "old.tf/main.tf": "?" });
  expect(root.module.resources.size).toBe(0);
});

test("a default is converted, with optional attributes filled in", () => {
  const { root } = loaded({
    "main.tf": 'variable "a" {\ntype = object({ n = number, s = optional(string, "x") })\ndefault = { n = "1" }\n}',
  });
  expect(toNative(root.module.variables.get("a").default)).toEqual({ n: 1, s: "x" });
});

test("JSON gives references and types as strings, and defaults as plain text", () => {
  const lifecycle = { ignore_changes: ["tags.a"], destroyed_with: ["a_b.d[each.key]"] };
  const { module } = loaded({
    "main.tf.json": JSON.stringify({
      variable: { a: { type: "list(string)", default: ["${kept}"] } },
      resource: { a_b: { c: { depends_on: ["a_b.d"], lifecycle } } },
    }),
  }).root;
  const resource = module.resources.get("a_b.c");
  expect(toNative(module.variables.get("a").default)).toEqual(["${kept}"]);
  expect(resource.dependsOn).toMatchObject([{ root: "a_b" }]);
  expect(resource.ignoreChanges.map(({ path }) => formatPath(path))).toEqual(["tags.a"]);
  expect(resource.destroyedWith).toMatchObject([{ kind: "index" }]);
});

test("the escape block gives the provider an argument named like a meta-argument", () => {
  const { root } = loaded({ "main.tf": 'resource "a_b" "c" {\ncount = 1\nx = 2\n_ { count = 3 }\n}' });
  const resource = root.module.resources.get("a_b.c");
  expect(textOf(resource.count.range)).toBe("1");
  expect(written(resource.body.everything())).toEqual({ x: "2", count: "3" });
});

test("an override replaces arguments and kinds of block, and merges into lifecycle", () => {
  const { root } = loaded({
    "main.tf":
      'resource "a_b" "c" {\nx = 1\ny = 1\ndynamic "disk" {}\nrule {}\nlifecycle { prevent_destroy = true }\n}',
    "a_override.tf.json": '{"resource": {"a_b": {"c": {"y": 2, "disk": {}}}}}',
    "override.tf": 'resource "a_b" "c" {\ny = 3\nlifecycle { create_before_destroy = true }\n}',
  });
  const resource = root.module.resources.get("a_b.c");
  const blocks = { disk: [], rule: [], dynamic: ["type"] };
  const content = resource.body.content({ attributes: ["x", "y"], required: ["x"], blocks });
  expect(content.diagnostics).toEqual([]);
  expect(written(content)).toEqual({ x: "1", y: "3" });
  expect(content.blocks.map(({ type }) => type)).toEqual(["rule", "disk"]);
  expect(resource).toMatchObject({ preventDestroy: true, createBeforeDestroy: true });
});

describe("modules", () => {
  test("a folder is decoded once, and variables are not asked for", () => {
    const files = { "main.tf": 'module "a" { source = "./m" }\nmodule "b" { source = "./x/../m/" }', "m/main.tf": "" };
    const [, a, b] = allModules(loaded(files, () => expect.unreachable()).root);
    expect(a.module).toBe(b.module);
    expect(a.module.directory).toBe("m");
  });

  test("a snapshot keeps a source that a const variable chose", () => {
    const main = 'variable "kind" { const = true }\nmodule "m" { source = "./${var.kind}" }';
    const files = { "main.tf": main, "big/main.tf": "locals { a = 1 }" };
    const { snapshot } = loaded(files, () => new Map([["kind", stringValue("big")]]));
    const node = moduleAt(loadSnapshot(JSON.parse(JSON.stringify(snapshot))).configuration.root, ["m"]);
    expect(node.call.source).toBe("./big");
    expect([...node.module.locals.keys()]).toEqual(["a"]);
    expect(errorPlaces(load(files).diagnostics)).toEqual(["main.tf:1"]);
  });

  test.each([
    ["the same source and a version that fits", "a/b/c", "~> 1.0", []],
    ["another source", "a/b/d", "~> 1.0", ["Module source has changed"]],
    ["another version", "a/b/c", "~> 2.0", ["Module version has changed"]],
  ])("an installed module, asked for with %s", (_name, source, version, summaries) => {
    const record = { Key: "m", Source: "registry.terraform.io/a/b/c", Version: "1.2.0", Dir: ".terraform/modules/m" };
    const { diagnostics } = load({
      "main.tf": `module "m" {\nsource = "${source}"\nversion = "${version}"\n}`,
      ".terraform/modules/modules.json": JSON.stringify({ Modules: [record] }),
      ".terraform/modules/m/main.tf": "",
    });
    expect(diagnostics.map(({ summary }) => summary)).toEqual(summaries);
  });
});

describe("providers", () => {
  const files = {
    "main.tf": `
      terraform {
        required_providers { sim = "~> 1.0" }
      }
      provider "sim" { alias = "west" }
      module "inherits" { source = "./plain" }
      module "passed" {
        source    = "./renames"
        providers = { cloud = sim.west }
      }
      module "owns" { source = "./owns" }`,
    "plain/main.tf": 'resource "sim_thing" "a" {}',
    "renames/main.tf": `
      terraform {
        required_providers { cloud = { source = "registry.opentofu.org/HashiCorp/sim", version = ">= 1.1" } }
      }
      module "inner" { source = "../plain" }`,
    "owns/main.tf": 'provider "sim" { region = "a" }',
  };
  const sim = 'provider["registry.terraform.io/hashicorp/sim"]';

  test.each([
    ["inherits", sim, false],
    ["passed.inner", `${sim}.west`, true],
    ["owns", `module.owns.${sim}`, true],
  ])("%s uses %s", (path, expected, hasBlock) => {
    const { root } = loaded(files);
    const address = resolveProvider(moduleAt(root, path.split(".")), { localName: "sim" });
    expect(formatProvider(address)).toBe(expected);
    expect(providerBlockAt(root, address) !== undefined).toBe(hasBlock);
  });

  test("the null provider can be named, although null is a keyword", () => {
    const { root } = loaded({ "main.tf": 'provider "null" { alias = "a" }\nresource "a_b" "c" { provider = null.a }' });
    expect(root.module.resources.get("a_b.c").provider).toMatchObject({ localName: "null", alias: "a" });
  });

  test("constraints are gathered by source", () => {
    expect([...requiredProviders(loaded(files).root)]).toEqual([
      ["registry.terraform.io/hashicorp/sim", ["~> 1.0", ">= 1.1"]],
    ]);
  });
});

describe("cascade rules", () => {
  const rule = (rest) => `cascade {\nchild = "a_b"\ncontainer = "a_c"\n${rest}\n}`;

  test("match takes nested paths", () => {
    const text = rule('match = { "spec[0].name" = "meta.id" }\nwhen = container.force');
    const [{ match, when }] = loaded({ "rules.cairn.hcl": text }).cascadeRules;
    expect(match.map(({ child, container }) => [child, container].map(formatPath))).toEqual([
      ["spec[0].name", "meta.id"],
    ]);
    expect(when).toMatchObject({ root: "container" });
  });

  test.each([
    ["an empty match", "match = {}"],
    ["a path that is none", 'match = { a = "1 + 1" }'],
    ["a number for a path", 'match = { 1e9999 = "id" }'],
    ["a condition on something else", 'when = var.a\nmatch = { a = "id" }'],
  ])("%s is refused", (_name, rest) => {
    const { cascadeRules: rules, diagnostics } = parseRuleFile({ name: "a.cairn.hcl", text: rule(rest) });
    expect(rules).toEqual([]);
    expect(errorPlaces(diagnostics)).toEqual(["a.cairn.hcl:4"]);
  });
});
