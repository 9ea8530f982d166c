import { parseInstance } from "../../src/config/address-text.js";
import { evaluate } from "../../src/eval/evaluate.js";
import { builtInFunctions } from "../../src/eval/functions/library.js";
import { constantScope, withNames } from "../../src/eval/scope.js";
import type { Plan, ResourceChange } from "../../src/plan/plan.js";
import type { AttributeSchema, BlockSchema, NestedBlockSchema, ProviderSchema } from "../../src/providers/schema.js";
import type { StoredObject } from "../../src/state/object.js";
import { State } from "../../src/state/state.js";
import { parseExpression } from "../../src/syntax/parse.js";
import { unknownValue } from "../../src/values/construct.js";
import { dynamicType, listType, mapType, numberType, objectType, setType, stringType } from "../../src/values/type.js";

const functions = builtInFunctions({ directory: ".", now: () => 0, pure: true });
const scope = withNames(constantScope(functions), new Map([["unknown", unknownValue()]]));

/** The value of an expression, in which `unknown` is one that is not known yet. */
export const value = (text: string) => evaluate(parseExpression({ name: "test", text }), scope);

function block(
  attributes: Record<string, AttributeSchema>,
  blocks: Record<string, NestedBlockSchema> = {},
): BlockSchema {
  const wrappers = { list: listType, set: setType, map: mapType, single: undefined, group: undefined };
  const type = objectType([
    ...Object.entries(attributes).map(([name, { type }]) => [name, type] as const),
    ...Object.entries(blocks).map(
      ([name, { nesting, block }]) => [name, wrappers[nesting]?.(block.type) ?? block.type] as const,
    ),
  ]);
  return { attributes: new Map(Object.entries(attributes)), blocks: new Map(Object.entries(blocks)), type };
}

const part = block({ label: { type: stringType, optional: true }, size: { type: numberType, optional: true } });

export const THING = block(
  {
    id: { type: stringType, computed: true },
    name: { type: stringType, required: true },
    password: { type: stringType, optional: true, writeOnly: true },
    route: { type: listType(part.type), optional: true },
    secret: { type: stringType, optional: true, sensitive: true },
    value: { type: dynamicType, optional: true },
  },
  {
    disk: { nesting: "list", block: part, maximumItems: 4 },
    port: { nesting: "map", block: part },
    rule: { nesting: "set", block: part },
    settings: { nesting: "single", block: part },
  },
);

export const SIM = "registry.terraform.io/hashicorp/sim";
const provider = { module: [], source: SIM };

const simSchema: ProviderSchema = {
  provider: block({ region: { type: stringType, optional: true } }),
  managed: new Map([["sim_thing", { version: 2, block: THING }]]),
  data: new Map([["sim_thing", { version: 0, block: part }]]),
  ephemeral: new Map(),
  functions: new Map(),
  capabilities: {},
};

export const SCHEMAS = new Map([[SIM, simSchema]]);

export const change = (
  address: string,
  action: ResourceChange["action"],
  before: string,
  after: string,
  rest: Partial<ResourceChange> = {},
): ResourceChange => ({
  address: parseInstance(address),
  provider,
  action,
  before: value(before),
  after: value(after),
  ...rest,
});

export const object = (address: string, attributes: string, rest: Partial<StoredObject> = {}): StoredObject => ({
  address: parseInstance(address),
  provider,
  tainted: false,
  schemaVersion: 2,
  attributes,
  sensitivePaths: [],
  dependencies: [],
  createBeforeDestroy: false,
  ...rest,
});

export function stateOf(...objects: StoredObject[]) {
  const state = new State();
  for (const object of objects) state.apply({ kind: "put", object });
  return state;
}

export const output = (
  name: string,
  action: Plan["outputs"][number]["action"],
  before: string,
  after: string,
  sensitive = false,
) => ({
  name,
  action,
  before: value(before),
  after: value(after),
  beforeSensitive: sensitive,
  afterSensitive: sensitive,
});

export const SETTINGS = {
  mode: "normal",
  targets: [],
  excludes: [],
  replace: [],
  refresh: true,
  defer: true,
  cascade: true,
} as const;

export const planOf = (parts: Partial<Plan> = {}): Plan => ({
  id: "plan",
  time: 1500,
  workspace: "default",
  settings: SETTINGS,
  basis: { lineage: "", serial: 0, digest: "" },
  configuration: { files: { "main.tf": "" }, modules: {}, sources: {} },
  providerVersions: {},
  variables: new Map(),
  ephemeralVariables: [],
  priorState: new State(),
  changes: [],
  drift: [],
  relevantAttributes: [],
  outputs: [],
  deferred: [],
  checks: [],
  errored: false,
  ...parts,
});
