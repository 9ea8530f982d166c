import { describe, expect, test } from "vitest";
import { UNKNOWN_KEY } from "../../src/config/address.js";
import { loadSnapshot } from "../../src/config/load.js";
import { planToJson } from "../../src/plan/json/plan.js";
import { schemasToJson } from "../../src/plan/json/schemas.js";
import { stateToJson } from "../../src/plan/json/state.js";
import type { Plan } from "../../src/plan/plan.js";
import { change, object, output, planOf, SCHEMAS, SETTINGS, SIM, stateOf, value } from "./build.js";

function textOf(parts: Partial<Plan>, main = "", child?: string) {
  const snapshot =
    child === undefined
      ? { files: { "main.tf": main }, modules: {}, sources: {} }
      : { files: { "main.tf": main, "m/main.tf": child }, modules: { m: "m" }, sources: { m: { source: "./m" } } };
  const { configuration, diagnostics } = loadSnapshot(snapshot);
  if (!configuration) throw new Error(diagnostics[0]?.summary);
  return planToJson(planOf(parts), configuration, SCHEMAS);
}

const jsonOf = (...parameters: Parameters<typeof textOf>) => JSON.parse(textOf(...parameters));

describe("a plan", () => {
  test("that is empty has only the members that Terraform always gives", () => {
    expect(textOf({})).toBe(
      '{"format_version":"1.2","terraform_version":"1.16.7","planned_values":{"root_module":{}},"configuration":{"root_module":{}},"timestamp":"1970-01-01T00:00:01Z","applyable":false,"complete":true,"errored":false}',
    );
  });

  test.each([
    [
      "a known value",
      "{ a = [1] }",
      '"after":{"a":[1]},"after_unknown":{},"before_sensitive":false,"after_sensitive":{"a":[false]}',
    ],
    [
      "unknown members",
      "{ a = unknown, b = [unknown, 1], c = 1 }",
      '"after":{"b":[null,1],"c":1},"after_unknown":{"a":true,"b":[true,false]}',
    ],
    ["an unknown value", "unknown", '"before":null,"after_unknown":true'],
    [
      "sensitive members",
      '{ a = sensitive([1]), b = { c = sensitive("x"), d = 1 } }',
      '"after_sensitive":{"a":true,"b":{"c":true}}',
    ],
    ["exact numbers", "{ a = 18446744073709551618, b = 0.1 }", '"after":{"a":18446744073709551618,"b":0.1}'],
    ["any key", '{ "__proto__" = 1, "9" = 2, "10" = 3 }', '"after":{"10":3,"9":2,"__proto__":1}'],
  ])("gives %s", (_, after, expected) => {
    expect(textOf({ changes: [change("sim_thing.a", "create", "null", after)] })).toContain(expected);
  });

  test("says all about a replacement, in Terraform's order", () => {
    const replacement = change('module.m["k"].sim_thing.a[0]', "create-delete", "{}", "{}", {
      previousAddress: change("sim_thing.old", "no-op", "{}", "{}").address,
      replacePaths: [[{ attribute: "disk" }, { key: 0 }]],
      importing: { id: "a-1" },
      afterIdentity: value('{ name = "a" }'),
      reason: "replace_by_request",
    });
    expect(textOf({ changes: [replacement] })).toContain(
      `"resource_changes":[{"address":"module.m[\\"k\\"].sim_thing.a[0]","previous_address":"sim_thing.old","module_address":"module.m[\\"k\\"]","mode":"managed","type":"sim_thing","name":"a","index":0,"provider_name":"${SIM}","change":{"actions":["create","delete"],"before":{},"after":{},"after_unknown":{},"before_sensitive":{},"after_sensitive":{},"replace_paths":[["disk",0]],"importing":{"id":"a-1"},"after_identity":{"name":"a"}},"action_reason":"replace_by_request"}]`,
    );
  });

  test("gives no planned values for an object whose attributes are all unknown", () => {
    const { planned_values } = jsonOf({ changes: [change("sim_thing.a", "create", "null", "{ id = unknown }")] });
    expect(planned_values.root_module.resources[0]).not.toHaveProperty("values");
  });

  test("has planned values for what remains, nested by module", () => {
    const { planned_values } = jsonOf({
      changes: [
        change("sim_thing.gone", "delete", "{}", "null"),
        change("module.a.module.b.sim_thing.c", "create", "null", "{ id = unknown, size = 1 }"),
      ],
      outputs: [
        output("gone", "delete", "1", "null"),
        output("known", "create", "null", "1", true),
        output("later", "create", "null", "[unknown]"),
      ],
    });
    expect(planned_values.outputs).toEqual({
      known: { sensitive: true, type: "number", value: 1 },
      later: { sensitive: false },
    });
    expect(planned_values.root_module).toEqual({
      child_modules: [
        {
          address: "module.a",
          child_modules: [
            {
              address: "module.a.module.b",
              resources: [expect.objectContaining({ name: "c", schema_version: 2, values: { size: 1 } })],
            },
          ],
        },
      ],
    });
  });

  test("lists what is deferred", () => {
    const later = change("sim_thing.a", "create", "null", "{}");
    const json = jsonOf({
      deferred: [
        {
          reason: "instance_count_unknown",
          waitsFor: "count",
          change: { ...later, address: { ...later.address, key: UNKNOWN_KEY } },
        },
      ],
    });
    expect(json).toMatchObject({
      complete: false,
      deferred_changes: [{ reason: "instance_count_unknown", resource_change: { address: "sim_thing.a[*]" } }],
    });
  });

  const create = change("sim_thing.a", "create", "null", "{}");
  const drift = [change("sim_thing.a", "delete", "{}", "null")];
  test.each<[string, Partial<Plan>, boolean, boolean]>([
    ["a create", { changes: [create] }, true, true],
    ["an error", { changes: [create], errored: true }, false, false],
    ["a target", { changes: [create], settings: { ...SETTINGS, targets: ["sim_thing.a"] } }, true, false],
    [
      "only a check's read",
      { changes: [{ ...create, action: "read", reason: "read_because_check_nested" }] },
      true,
      true,
    ],
    ["only drift", { drift }, false, true],
    ["drift to record", { drift, settings: { ...SETTINGS, mode: "refresh-only" } }, true, true],
  ])("with %s says whether it is applyable and complete", (_, parts, applyable, complete) => {
    expect(jsonOf(parts)).toMatchObject({ applyable, complete });
  });

  test("takes the addresses of checks apart", () => {
    const objects = [{ address: 'module.m["a.b"].data.sim_thing.a["k"]', status: "fail", messages: ["No."] }] as const;
    expect(
      jsonOf({ checks: [{ kind: "resource", address: "module.m.data.sim_thing.a", status: "fail", objects }] }).checks,
    ).toEqual([
      {
        address: {
          kind: "resource",
          mode: "data",
          module: "module.m",
          name: "a",
          to_display: "module.m.data.sim_thing.a",
          type: "sim_thing",
        },
        status: "fail",
        instances: [
          {
            address: { instance_key: "k", module: 'module.m["a.b"]', to_display: objects[0].address },
            status: "fail",
            problems: [{ message: "No." }],
          },
        ],
      },
    ]);
  });
});

describe("the configuration", () => {
  test.each([
    ["1 + 2", { constant_value: 3 }],
    ["null", { constant_value: null }],
    ['upper("a")', {}],
    [
      "sim_thing.a[0].disk[1]",
      { references: ["sim_thing.a[0].disk[1]", "sim_thing.a[0].disk", "sim_thing.a[0]", "sim_thing.a"] },
    ],
    ['module.m["k"].o', { references: ['module.m["k"].o', 'module.m["k"]'] }],
    ["module.m.o", { references: ["module.m.o", "module.m"] }],
    ["[for x in var.xs : x.id]", { references: ["var.xs"] }],
  ])("describes %s", (text, expected) => {
    expect(jsonOf({}, `output "o" { value = ${text} }`).configuration.root_module.outputs.o.expression).toEqual(
      expected,
    );
  });

  test("takes an attribute that is written as blocks for one expression", () => {
    const main =
      'resource "sim_thing" "a" {\nroute { size = 1 }\n}\nresource "sim_thing" "b" {\nroute { size = var.x }\n}';
    const [a, b] = jsonOf({}, main).configuration.root_module.resources;
    expect(a.expressions).toEqual({ route: { constant_value: [{ label: null, size: 1 }] } });
    expect(b.expressions).toEqual({ route: { references: ["var.x"] } });
  });

  test("nests blocks as their schema does", () => {
    const main =
      'resource "sim_thing" "a" {\ncount = 2\ndisk { size = 1 }\ndisk {}\nport "p" { size = 2 }\nsettings { size = 3 }\n}';
    const size = (number: number) => ({ size: { constant_value: number } });
    expect(jsonOf({}, main).configuration.root_module.resources).toEqual([
      {
        address: "sim_thing.a",
        mode: "managed",
        type: "sim_thing",
        name: "a",
        provider_config_key: "sim",
        expressions: { disk: [size(1), {}], port: { p: size(2) }, settings: size(3) },
        schema_version: 2,
        count_expression: { constant_value: 2 },
      },
    ]);
  });

  test.each([
    ["inherited", 'provider "sim" {}\nmodule "m" { source = "./m" }', "sim"],
    [
      "passed",
      'provider "sim" { alias = "west" }\nmodule "m" {\nsource = "./m"\nproviders = { sim = sim.west }\n}',
      "sim.west",
    ],
    ["that only the module needs", 'module "m" { source = "./m" }', "module.m:sim"],
  ])("names a provider configuration %s", (_, main, key) => {
    const { configuration } = jsonOf({}, main, 'resource "sim_thing" "a" {}');
    expect(configuration.root_module.module_calls.m.module.resources[0].provider_config_key).toBe(key);
    expect(configuration.provider_config[key].full_name).toBe(SIM);
  });
});

describe("a state", () => {
  test("that is empty has only a version", () =>
    expect(stateToJson(stateOf(), SCHEMAS)).toBe('{"format_version":"1.0"}'));

  test("gives values by their schema, with both kinds of sensitivity", () => {
    const stored = object(
      "sim_thing.a",
      '{"name":"a","secret":"s","value":{"type":"number","value":18446744073709551618}}',
      {
        sensitivePaths: [[{ attribute: "name" }]],
        dependencies: ["sim_thing.b"],
        tainted: true,
        deposed: "deadbeef",
      },
    );
    expect(stateToJson(stateOf(stored), SCHEMAS)).toContain(
      '"value":18446744073709551618},"sensitive_values":{"name":true,"secret":true},"depends_on":["sim_thing.b"],"tainted":true,"deposed_key":"deadbeef"}',
    );
  });

  test("keeps an object that no longer fits its schema, and its secrets marked", () => {
    const json = JSON.parse(stateToJson(stateOf(object("sim_thing.a", '{"name":[1],"secret":"s"}')), SCHEMAS));
    expect(json.values.root_module.resources[0]).toMatchObject({
      values: { name: [1] },
      sensitive_values: { secret: true },
    });
  });
});

test("schemas are given as Terraform gives them", () => {
  const { version, block } = JSON.parse(schemasToJson(SCHEMAS)).provider_schemas[SIM].resource_schemas.sim_thing;
  expect(version).toBe(2);
  expect(JSON.stringify(block.attributes.password)).toBe(
    '{"type":"string","description_kind":"plain","optional":true,"write_only":true}',
  );
  expect(block.block_types.disk).toMatchObject({
    nesting_mode: "list",
    max_items: 4,
    block: { attributes: { size: { type: "number" } } },
  });
});
